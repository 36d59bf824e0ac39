#include "plan/build_question.h"

#include "ibdetect/detect.h"
#include "plan/project.h"
#include "support/path.h"

namespace ibdetect {
namespace {

struct ContextVariable {
  std::string BuildContext::*field;
  const char* names;  ///< the first that has a value counts
};

constexpr std::array<ContextVariable, 8> context_variables = {{
    {&BuildContext::gloo_root, "Gloo_DIR Gloo_ROOT"},
    {&BuildContext::cuda_root, "CMAKE_CUDA_COMPILER_TOOLKIT_ROOT CUDAToolkit_ROOT"},
    {&BuildContext::cuda_compiler, "CMAKE_CUDA_COMPILER"},
    {&BuildContext::cuda_host_compiler, "CMAKE_CUDA_HOST_COMPILER"},
    {&BuildContext::cuda_architectures, "CMAKE_CUDA_ARCHITECTURES"},
    {&BuildContext::rocm_root, "CMAKE_HIP_COMPILER_ROCM_ROOT hip_ROOT ROCM_PATH"},
    {&BuildContext::hip_architectures, "CMAKE_HIP_ARCHITECTURES"},
    {&BuildContext::poplar_root, "POPLAR_DIR POPLAR_SDK_DIR"},
}};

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
      kind == "DIR" || kind == "SNAPSHOT" || (kind == "FILE" && contains(text, "/"));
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
    append(prefixes, {root, root + "/usr"});
  for (const std::string& prefix : prefixes)
    build.prefixes.push_back(from_source_dir(question, prefix));
  build.library_dirs = question.list("CMAKE_LIBRARY_PATH");
  build.include_dirs = question.list("CMAKE_INCLUDE_PATH");
  build.ignored_dirs = question.list("CMAKE_IGNORE_PATH");
  append(build.ignored_dirs, question.list("CMAKE_SYSTEM_IGNORE_PATH"));
  const Strings below =
      split("include lib lib64 lib/" + question.first("CMAKE_LIBRARY_ARCHITECTURE"), " ");
  for (const char* name : {"CMAKE_IGNORE_PREFIX_PATH", "CMAKE_SYSTEM_IGNORE_PREFIX_PATH"}) {
    for (const std::string& prefix : question.list(name)) {
      for (const std::string& dir : below) build.ignored_dirs.push_back(join_path(prefix, dir));
    }
  }
}

}  // namespace

Strings component_names() {
  Strings names;
  for (const CheckInfo& info : check_table) {
    if (is_component(info.check)) names.push_back(info.name);
  }
  names.push_back(link_component);
  return names;
}

Strings package_variables() {
  Strings names;
  for (const Setting& setting : setting_table()) {
    if (setting.given == Setting::Given::in_cmake) names.push_back(setting.variable());
  }
  Strings more = split(search_variables, " ");
  for (const ContextVariable& variable : context_variables)
    append(more, split(variable.names, " "));
  append(more, gloo_project().variables());
  for (const std::string& name : more) add_once(names, name);
  return names;
}

std::string PackageQuestion::first(std::string_view names) const {
  for (const std::string& name : split(names, " ")) {
    const auto found = values.find(name);
    if (found != values.end() && !found->second.empty() && !ends_with(found->second, "-NOTFOUND"))
      return found->second;
  }
  return {};
}

Strings PackageQuestion::components() const {
  Strings names;
  for (const char* key : {"earlier", "required", "optional"}) {
    for (const std::string& name : list(key)) add_once(names, name);
  }
  return names;
}

bool PackageQuestion::only_links() const {
  const Strings asked = components();
  for (const CheckInfo& info : check_table) {
    const bool is_about_transport =
        info.subject == CheckInfo::Subject::machine || info.role == CheckInfo::Role::if_requested;
    if (is_about_transport && has(asked, std::string(info.name))) return false;
  }
  const std::string link = link_component;
  return (has(list("required"), link) || has(list("optional"), link)) &&
         !has(asked, std::string(transport_mark));
}

Strings PackageQuestion::memory(const Report& report) const {
  Strings names = components();
  // A required companion has a say in which libibverbs is chosen, so it must stay required.
  for (const auto& [check, part] : report.companions) {
    if (has(list("required"), std::string(to_string(check))))
      add_once(names, still_required(check));
  }
  if (!only_links()) add_once(names, transport_mark);
  return names;
}

Settings PackageQuestion::settings() const {
  Settings settings;
  for (const Setting& setting : setting_table()) {
    if (setting.given == Setting::Given::in_cmake) read_setting(*this, setting, settings);
  }
  for (const CheckInfo& info : check_table) {
    const auto is_in = [&](const Strings& names) {
      return has(names, std::string(info.name)) ||
             (info.check == Check::build && has(names, std::string(link_component)));
    };
    if (!is_component(info.check) || !is_in(components())) continue;
    const bool required = is_in(list("required")) || has(components(), still_required(info.check));
    (required ? settings.require : settings.with).push_back(info.check);
  }
  settings.purpose = Purpose::configure;
  settings.traffic_program = first("traffic_program");
  settings.plan_variables = gloo_project().variables();
  if (settings.sysroot.empty())
    settings.sysroot = from_source_dir(*this, first("CMAKE_SYSROOT_LINK CMAKE_SYSROOT"));

  BuildContext& build = settings.build;
  if (settings.compiler.empty()) {
    settings.compiler = first("compiler");
    build.compiler_flags = split_words(first("flags"));
    append(build.compiler_flags, list("flag_list"));
  }
  build.is_cmake = true;
  build.link_only = only_links();
  build.cross_compiling = parse_switch(first("CMAKE_CROSSCOMPILING")).value_or(false);
  if (!build.link_only) build.use_ibverbs = users_use_ibverbs(*this);
  build.proof_dir = first("proof_dir");
  for (const ContextVariable& variable : context_variables)
    build.*variable.field = first(variable.names);
  read_search_paths(*this, build);
  return settings;
}

}  // namespace ibdetect
