// Files that repeat the tables of checks, findings and settings must agree with them.
#include <gmock/gmock.h>

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "host/files.h"
#include "model/checks.h"
#include "model/findings.h"
#include "model/settings.h"
#include "support/path.h"

namespace ibdetect {
namespace {

std::string source_file(const std::string& name) {
  return read_file(join_path(IBDETECT_SOURCE_DIR, name), 1U << 20).text;
}

std::string finding_sections() {
  std::string text;
#define IBDETECT_SECTION(title) text += "\n## " title "\n\n| Code | Meaning |\n|---|---|\n";
#define IBDETECT_FINDING(name, absence, effect, meaning) \
  text += "| `" + code_name(Code::name) + "` | " meaning " |\n";
#include "model/findings.def"
  return text;
}

TEST(Tables, TheFindingsPageIsTheTable) {
  const std::string page = source_file("docs/findings.md");
  const std::string wanted = page.substr(0, page.find("\n## ")) + finding_sections();
  if (std::getenv("IBDETECT_TEST_REFRESH") != nullptr) {
    ASSERT_EQ(write_atomically(IBDETECT_SOURCE_DIR "/docs/findings.md", wanted), 0);
  }
  EXPECT_EQ(source_file("docs/findings.md"), wanted) << "IBDETECT_TEST_REFRESH=1 rewrites it";
}

TEST(Tables, TheSchemaListsEveryCheckAndBackend) {
  const auto schema = nlohmann::json::parse(source_file("docs/report.schema.json"));
  Strings standard;
  for (const CheckInfo& info : check_table) {
    if (info.is_standard()) standard.emplace_back(info.name);
  }
  Strings backends;
  for (const BackendInfo& backend : backend_table) backends.emplace_back(to_string(backend.check));
  EXPECT_EQ(schema["$defs"]["check"]["enum"].get<Strings>(), check_names());
  EXPECT_EQ(schema["properties"]["checks"]["required"].get<Strings>(), standard);
  EXPECT_EQ(schema["properties"]["backends"]["propertyNames"]["enum"].get<Strings>(), backends);
}

TEST(Tables, TheManualNamesEveryCheckAndSetting) {
  const std::string page = source_file("docs/cli.md");
  for (const std::string& name : check_names())
    EXPECT_TRUE(contains(page, "`" + name + "`")) << name;
  for (const Setting& setting : setting_table())
    EXPECT_TRUE(contains(page, "`" + setting.flag())) << setting.flag();
}

}  // namespace
}  // namespace ibdetect
