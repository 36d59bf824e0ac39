#include "checks/build/archives.h"
#include "checks/device/device.h"
#include "support/path.h"

namespace ibdetect {

void compare_runtime_library(const Facts& facts, const Machine& machine, Judgement& judgement) {
  const auto& build = facts.get<BuildFacts>();
  const auto& loaded = machine.get<RuntimeLibrary>();
  if (!build.verbs || is_archive(build.verbs->library) || !loaded.known) return;
  const auto named = [](const std::string& path, const std::string& version) {
    return version.empty() ? path : path + " (" + version + ")";
  };
  const std::string ours = named(build.verbs->library, build.verbs->version);
  const std::string theirs = named(loaded.path, loaded.version);
  if (!build.beaten_replacement.empty()) return;  // the build check has said what to do
  // Directories are compared, because libibverbs.so may be a copy or a linker script.
  if (loaded.path.empty() || parent_of(loaded.real_path) == parent_of(build.real_library)) {
    return;
  }
  const std::string dir = shell_word(parent_of(build.verbs->library));
  const bool matters = loaded.from_ld_library_path || loaded.version != build.verbs->version;
  judgement.note(matters ? Severity::warning : Severity::info, code::library_shadowed,
                 "we link " + ours + ", but the loader takes " + theirs +
                     (loaded.from_ld_library_path ? " from LD_LIBRARY_PATH"
                                                  : " unless the program has an RPATH"),
                 "export LD_LIBRARY_PATH=" + dir + "${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}");
}

}  // namespace ibdetect
