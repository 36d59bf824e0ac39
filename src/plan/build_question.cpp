#include "plan/build_question.h"

#include "ibdetect/detect.h"
#include "plan/project.h"
#include "support/path.h"

namespace ibdetect {
namespace {

constexpr const char* search_variables =
    "CMAKE_SOURCE_DIR CMAKE_CROSSCOMPILING CMAKE_SYSROOT_LINK CMAKE_SYSROOT CMAKE_PREFIX_PATH "
    "CMAKE_FIND_ROOT_PATH CMAKE_LIBRARY_PATH CMAKE_INCLUDE_PATH CMAKE_LIBRARY_ARCHITECTURE "
    "CMAKE_IGNORE_PATH CMAKE_SYSTEM_IGNORE_PATH CMAKE_IGNORE_PREFIX_PATH "
    "CMAKE_SYSTEM_IGNORE_PREFIX_PATH";

std::string still_required(Check check) { return to_string(check) + std::string("!"); }

/// The program runs in the build folder, and a relative path starts at the top source directory.
std::string from_source_dir(const PackageQuestion& question, const std::string& path) {
  if (path.empty() || path[0] == '/') return path;
  return join_path(question.first("CMAKE_SOURCE_DIR"), path);
}

void read_setting(const PackageQuestion& question, const Setting& setting, Settings& settings) {
  const std::string variable = setting.variable();
  const std::string text = question.first(variable);
  if (trim(text).empty()) return;
  const std::string_view kind = setting.value_name;
  const bool is_path =
      kind == "DIR" || kind == "SNAPSHOT" || (kind == "FILE" && text.contains('/'));
  for (const std::string& item : split(text, kind == "SNAPSHOT" ? ";" : ""))
    setting.read(settings, is_path ? from_source_dir(question, item) : item, variable);
}

/// The package has turned each of CMake's truth values into ON or OFF. "auto" is no choice.
std::optional<bool> users_use_ibverbs(const PackageQuestion& question) {
  const std::string text = question.first("USE_IBVERBS");
  const std::string word = lower(trim(text));
  if (word.empty() || word == "auto") return std::nullopt;
  if (const auto on = parse_switch(word)) return on;
  throw Error("USE_IBVERBS: '" + text + "' is not ON, OFF or AUTO");
}

void read_search_paths(const PackageQuestion& question, BuildContext& build) {
  Strings prefixes = question.list("CMAKE_PREFIX_PATH");
  for (const std::string& root : question.list("CMAKE_FIND_ROOT_PATH"))
    prefixes.append_range(Strings{root, root + "/usr"});
  for (const std::string& prefix : prefixes)
    build.prefixes.push_back(from_source_dir(question, prefix));
  build.library_dirs = question.list("CMAKE_LIBRARY_PATH");
  build.include_dirs = question.list("CMAKE_INCLUDE_PATH");
  build.ignored_dirs = question.list("CMAKE_IGNORE_PATH");
  build.ignored_dirs.append_range(question.list("CMAKE_SYSTEM_IGNORE_PATH"));
  const Strings below =
      split("include lib lib64 lib/" + question.first("CMAKE_LIBRARY_ARCHITECTURE"), " ");
  for (const char* name : {"CMAKE_IGNORE_PREFIX_PATH", "CMAKE_SYSTEM_IGNORE_PREFIX_PATH"}) {
    for (const std::string& prefix : question.list(name)) {
      for (const std::string& dir : below) build.ignored_dirs.push_back(join_path(prefix, dir));
    }
  }
}

void read_components(const PackageQuestion& question, Settings& settings) {
  const Strings asked = question.components();
  bool names_only_software = false;
  for (const Check check : every_check) {
    const std::string name = to_string(check);
    if (!info_of(check).is_component || !std::ranges::contains(asked, name)) continue;
    const bool is_required = std::ranges::contains(question.list("required"), name);
    (is_required || std::ranges::contains(asked, still_required(check)) ? settings.require
                                                                        : settings.with)
        .push_back(check);
    if (info_of(check).wants_no_adapter &&
        (is_required || std::ranges::contains(question.list("optional"), name)))
      names_only_software = true;
  }
  settings.wants_transport = !names_only_software || std::ranges::contains(asked, transport_mark);
}

/// The search is the same as in the earlier call, and nothing else is looked at again.
void ask_only_for_names(const PackageQuestion& question, Settings& settings) {
  for (const NameQuestion& entry : question.names()) settings.optional_names.push_back(entry.name);
  const auto is_beside_the_point = [](Check check) {
    return !rests_on(check, Check::build) && !info_of(check).wants_no_adapter;
  };
  std::erase_if(settings.require, is_beside_the_point);
  std::erase_if(settings.with, is_beside_the_point);
  if (std::ranges::contains(question.components(), library_mark))
    settings.with.push_back(Check::link);
  settings.wants_transport = false;
}

}  // namespace

Strings component_names() {
  Strings names;
  for (const Check check : every_check) {
    if (info_of(check).is_component) names.emplace_back(to_string(check));
  }
  return names;
}

Strings package_variables() {
  Strings names;
  for (const Setting& setting : setting_table()) {
    if (setting.given == Setting::Given::in_cmake) names.push_back(setting.variable());
  }
  Strings more = split(search_variables, " ");
  for (const Check check : every_check) {
    for (const char* variables : info_of(check).cmake_variables)
      more.append_range(split(variables, " "));
  }
  more.append_range(gloo_project().variables());
  for (const std::string& name : more) add_once(names, name);
  return names;
}

Strings PackageQuestion::components() const {
  Strings names;
  for (const char* key : {"earlier", "required", "optional"}) {
    for (const std::string& name : list(key)) add_once(names, name);
  }
  return names;
}

Strings PackageQuestion::memory(const Examination& seen) const {
  const Report& report = seen.report;
  Strings names = components();
  // A required companion has a say in which libibverbs is chosen, so it must stay required.
  for (const auto& [check, part] : report.companions) {
    if (std::ranges::contains(list("required"), std::string(to_string(check))))
      add_once(names, still_required(check));
  }
  // ibdetect_configure_gloo() may ask again, and must still stop for a required backend.
  for (const auto& [check, backend] : report.backends) {
    if (backend.found && std::ranges::contains(list("required"), std::string(to_string(check))))
      add_once(names, still_required(check));
  }
  if (!seen.settings.build.link_only) add_once(names, transport_mark);
  if (report.status(Check::build) != Status::skipped) add_once(names, library_mark);
  return names;
}

Settings PackageQuestion::settings() const {
  Settings settings;
  for (const Setting& setting : setting_table()) {
    if (setting.given == Setting::Given::in_cmake) read_setting(*this, setting, settings);
  }
  read_components(*this, settings);
  if (!first("names").empty()) ask_only_for_names(*this, settings);
  settings.purpose = Purpose::configure;
  settings.traffic_program = first("traffic_program");
  settings.plan_variables = gloo_project().variables();
  if (settings.sysroot.empty())
    settings.sysroot = from_source_dir(*this, first("CMAKE_SYSROOT_LINK CMAKE_SYSROOT"));

  BuildContext& build = settings.build;
  if (settings.compiler.empty()) {
    settings.compiler = first("compiler");
    build.compiler_flags = split_words(first("flags"));
    build.compiler_flags.append_range(list("flag_list"));
  }
  build.is_cmake = true;
  build.link_only = settings.wants_no_adapter();
  build.cross_compiling = parse_switch(first("CMAKE_CROSSCOMPILING")).value_or(false);
  if (!build.link_only) build.use_ibverbs = users_use_ibverbs(*this);
  build.proof_dir = first("proof_dir");
  settings.cmake.values = values;
  read_search_paths(*this, build);
  return settings;
}

}  // namespace ibdetect
