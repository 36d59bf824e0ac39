// The program that the CMake package runs. It takes KEY=VALUE arguments and prints a CMake script.
#include <cstdio>

#include "cli/interrupt.h"
#include "detect/examine.h"
#include "ibdetect/detect.h"
#include "render/render.h"

namespace ibdetect {
namespace {

template <class Field>
struct Key {
  const char* name;
  Field BuildContext::*field;
};

constexpr std::array<Key<std::string>, 8> text_keys = {{
    {"gloo_root", &BuildContext::gloo_root},
    {"cuda_root", &BuildContext::cuda_root},
    {"cuda_compiler", &BuildContext::cuda_compiler},
    {"cuda_host_compiler", &BuildContext::cuda_host_compiler},
    {"cuda_architectures", &BuildContext::cuda_architectures},
    {"rocm_root", &BuildContext::rocm_root},
    {"hip_architectures", &BuildContext::hip_architectures},
    {"poplar_root", &BuildContext::poplar_root},
}};
constexpr std::array<Key<Strings>, 5> list_keys = {{
    {"flag_list", &BuildContext::compiler_flags},
    {"prefixes", &BuildContext::prefixes},
    {"library_dirs", &BuildContext::library_dirs},
    {"include_dirs", &BuildContext::include_dirs},
    {"ignored_dirs", &BuildContext::ignored_dirs},
}};
constexpr std::array<Key<bool>, 2> switch_keys = {{
    {"link_only", &BuildContext::link_only},
    {"cross", &BuildContext::cross_compiling},
}};

/// Throws Error for a key that it does not know, which would otherwise be lost in silence.
void take_argument(const std::string& key, const std::string& value, Settings& settings) {
  for (const Setting& setting : setting_table()) {
    if (key != setting.name) continue;
    if (!value.empty()) setting.read(settings, value, setting.variable());
    return;
  }
  BuildContext& build = settings.build;
  for (const auto& [name, field] : text_keys) {
    if (key == name) return static_cast<void>(build.*field = value);
  }
  for (const auto& [name, field] : list_keys) {
    if (key == name) return append(build.*field, split(value, ";"));
  }
  for (const auto& [name, field] : switch_keys) {
    if (key == name) return static_cast<void>(build.*field = parse_switch(value).value_or(false));
  }
  if (key == "flags") {
    append(build.compiler_flags, split_words(value));
  } else if (key == "use_ibverbs") {
    build.use_ibverbs = parse_switch(value);
  } else if (key == "traffic_program") {
    settings.traffic_program = value;
  } else {
    throw Error("'" + key + "' is not a key that ib-detect-cmake knows");
  }
}

std::string answer_for_cmake(const Strings& arguments) {
  const Project& gloo = find_project("gloo");
  Settings settings;
  settings.build.is_cmake = true;
  settings.plan_variables = gloo.variables();
  for (const std::string& word : arguments)
    take_argument(word.substr(0, word.find('=')), std::string(after(word, "=")), settings);
  const InterruptGuard guard;
  settings.cancel = InterruptGuard::flag();
  const Examination seen = examine(settings);
  return render_cmake(seen.report, plan_build(gloo, seen));
}

}  // namespace
}  // namespace ibdetect

int main(int argc, char** argv) {
  using namespace ibdetect;
  try {
    const std::string script = answer_for_cmake({argv + 1, argv + argc});
    return std::fputs(script.c_str(), stdout) >= 0 && std::fflush(stdout) == 0 ? 0 : 1;
  } catch (const std::exception& error) {
    static_cast<void>(std::fputs(printable(error.what()).c_str(), stderr));
    return 2;
  }
}
