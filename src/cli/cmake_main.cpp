// The program that the CMake package runs. It takes NAME=VALUE arguments and prints a CMake script.
#include <cstdio>
#include <map>

#include "cli/interrupt.h"
#include "ibdetect/detect.h"
#include "render/render.h"
#include "support/names.h"

namespace ibdetect {
namespace {

Options options_from(std::map<std::string, std::string> given) {
  Options options;
  if (!given["mode"].empty()) options.mode = parse_mode(given["mode"], "IBDETECT_MODE");
  if (!given["timeout"].empty())
    options.timeout = parse_positive(given["timeout"], "IBDETECT_TIMEOUT");
  if (!given["require"].empty()) options.require = parse_checks(given["require"], "COMPONENTS");
  if (!given["with"].empty()) options.with = parse_checks(given["with"], "OPTIONAL_COMPONENTS");
  options.verbs_root = given["verbs_root"];
  options.devinfo = given["devinfo"];
  options.compiler = given["compiler"];
  options.sysroot = given["sysroot"];
  options.target = split(given["target"], ";");
  options.traffic_program = given["traffic_program"];

  BuildContext& build = options.build;
  build.is_cmake = true;
  build.link_only = parse_switch(given["link_only"]).value_or(false);
  build.compiler_flags = split_words(given["flags"]);
  append(build.compiler_flags, split(given["flag_list"], ";"));
  build.prefixes = split(given["prefixes"], ";");
  build.library_dirs = split(given["library_dirs"], ";");
  build.include_dirs = split(given["include_dirs"], ";");
  build.ignored_dirs = split(given["ignored_dirs"], ";");
  build.cross_compiling = parse_switch(given["cross"]).value_or(false);
  build.use_ibverbs = parse_switch(given["use_ibverbs"]);
  build.gloo_root = given["gloo_root"];
  build.cuda_root = given["cuda_root"];
  build.cuda_compiler = given["cuda_compiler"];
  build.cuda_host_compiler = given["cuda_host_compiler"];
  build.cuda_architectures = given["cuda_architectures"];
  build.rocm_root = given["rocm_root"];
  build.hip_architectures = given["hip_architectures"];
  build.poplar_root = given["poplar_root"];
  options.cancel = InterruptGuard::flag();
  return options;
}

}  // namespace
}  // namespace ibdetect

int main(int argc, char** argv) {
  using namespace ibdetect;
  try {
    std::map<std::string, std::string> given;
    for (const std::string& word : Strings(argv + 1, argv + argc))
      given[word.substr(0, word.find('='))] = after(word, "=");
    const InterruptGuard guard;
    const std::string script = render_cmake(detect(options_from(given)));
    return std::fputs(script.c_str(), stdout) >= 0 && std::fflush(stdout) == 0 ? 0 : 1;
  } catch (const std::exception& error) {
    static_cast<void>(std::fputs(printable(error.what()).c_str(), stderr));
    return 2;
  }
}
