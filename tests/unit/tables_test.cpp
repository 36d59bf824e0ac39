// Files that repeat the tables of checks, findings and settings must agree with them.
#include <gmock/gmock.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "host/files.h"
#include "model/check.h"
#include "model/settings.h"
#include "support/path.h"

namespace ibdetect {
namespace {

std::string source_file(const std::string& name) {
  return read_file(join_path(IBDETECT_SOURCE_DIR, name), 1U << 20).text;
}

/// What follows each `opening` in the text, up to `closing`.
Strings all_between(std::string_view text, std::string_view opening, char closing) {
  Strings found;
  for (text = after(text, opening); !text.empty(); text = after(text, opening))
    found.emplace_back(text.substr(0, text.find(closing)));
  return found;
}

TEST(Tables, TheFindingsPageListsEveryCodeOnce) {
  Strings declared;
  for (const auto& file :
       std::filesystem::recursive_directory_iterator(IBDETECT_SOURCE_DIR "/src")) {
    for (const std::string& rest :
         all_between(read_file(file.path(), 1U << 20).text, "constexpr Code ", ';'))
      declared.push_back(all_between(rest, "\"", '"').at(0));
  }
  const std::string page = source_file("docs/findings.md");
  EXPECT_THAT(declared, testing::Contains("port-down"));
  EXPECT_THAT(all_between(after(page, "\n## "), "\n| `", '`'),
              testing::UnorderedElementsAreArray(declared));
}

TEST(Tables, TheSchemaListsEveryCheckAndBackend) {
  const auto schema = nlohmann::json::parse(source_file("docs/report.schema.json"));
  Strings standard;
  Strings backends;
  for (const Check check : every_check) {
    if (info_of(check).is_standard()) standard.emplace_back(to_string(check));
    if (info_of(check).backend != nullptr) backends.emplace_back(to_string(check));
  }
  EXPECT_EQ(schema["$defs"]["check"]["enum"].get<Strings>(), check_names());
  EXPECT_EQ(schema["properties"]["checks"]["required"].get<Strings>(), standard);
  EXPECT_EQ(schema["properties"]["backends"]["propertyNames"]["enum"].get<Strings>(), backends);
}

TEST(Tables, TheManualNamesEveryCheckAndSetting) {
  const std::string page = source_file("docs/cli.md");
  for (const std::string& name : check_names())
    EXPECT_TRUE(page.contains("`" + name + "`")) << name;
  for (const Setting& setting : setting_table())
    EXPECT_TRUE(page.contains("`" + setting.flag())) << setting.flag();
}

}  // namespace
}  // namespace ibdetect
