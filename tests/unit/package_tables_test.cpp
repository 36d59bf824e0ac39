// A file of the CMake package repeats what the tables say, for use where no program runs.
#include <gmock/gmock.h>

#include <cstdlib>

#include "host/files.h"
#include "render/render.h"

namespace ibdetect {
namespace {

constexpr const char* file_heading =
    "# Written by tests/unit/package_tables_test.cpp under IBDETECT_TEST_REFRESH=1. Do not edit.\n";

void expect_package_file(const std::string& name, const std::string& wanted) {
  const std::string path = IBDETECT_SOURCE_DIR "/cmake/package/" + name;
  if (std::getenv("IBDETECT_TEST_REFRESH") != nullptr) {
    ASSERT_EQ(write_atomically(path, file_heading + wanted), 0);
  }
  EXPECT_EQ(read_file(path, 1U << 20).text, file_heading + wanted)
      << "IBDETECT_TEST_REFRESH=1 rewrites it";
}

std::string set_words(const std::string& name, const Strings& words) {
  std::string text = "set(" + name;
  std::size_t line_start = 0;
  for (const std::string& word : words) {
    if (text.size() - line_start + word.size() > 98) {
      line_start = text.size();
      text += "\n ";
    }
    text += " " + word;
  }
  return text + ")\n";
}

std::string settings_text() {
  Strings names;
  std::string text;
  for (const Setting& setting : setting_table()) {
    if (setting.given != Setting::Given::in_cmake) continue;
    names.push_back(setting.variable());
    const std::string help =
        replace_all(setting.help, "default CC, CXX, then cc", "default: the project's");
    text += "set(" + names.back() + ".help [=[" + help + "]=])\n";
    if (std::string_view(setting.value_name).contains('|'))
      text += set_words(names.back() + ".choices", split(setting.value_name, "|"));
  }
  return set_words("settings", names) + text;
}

std::string mode_pattern(const std::string& name, bool on) {
  Strings words;
  for (const std::string& word : split("1 on yes y true 0 off no n false", " ")) {
    if (parse_switch(word) == on) words.push_back(word);
  }
  return "set(mode." + name + " \"^(" + join(words, "|") + ")$\")\n";
}

TEST(PackageTables, TheTablesFileIsCurrent) {
  Strings gloo_switches;
  for (const Switch& entry : gloo_project().switches) add_once(gloo_switches, entry.name);
  expect_package_file(
      "IBDetectTables.cmake",
      settings_text() + set_words("variables", package_variables()) +
          set_words("gloo_switches", gloo_switches) + set_words("components", component_names()) +
          set_words("macro_names", macro_names()) + set_words("transport_mark", {transport_mark}) +
          "set(mode_sources IBDETECT_MODE ENV:IBDETECT_MODE USE_IBVERBS ENV:USE_GLOO_IBVERBS)\n" +
          mode_pattern("on", true) + mode_pattern("off", false));
}

}  // namespace
}  // namespace ibdetect
