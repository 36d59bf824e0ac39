#include "checks/rocm/places.h"

#include "checks/rocm/trial.h"
#include "support/path.h"

namespace ibdetect {
namespace {

/// What `rocm-sdk path --root` prints. The first run of that command unpacks gigabytes into the
/// user's Python, so it is asked only where it belongs to another Python than the active one.
Strings rocm_wheel_roots(Host& host, Toolkit& toolkit) {
  for (const std::string& dir : site_packages(host)) {
    const std::string package = join_path(dir, "rocm_sdk_devel");
    if (!host.list(package, "_devel.tar").empty()) {
      toolkit.broken.push_back(package + " is not unpacked until you run `rocm-sdk init`");
      return {};
    }
    Strings roots = host.newest_first(dir, "_rocm_sdk_devel");
    if (!roots.empty()) return roots;
  }
  const std::string tool = host.find_program("rocm-sdk");
  if (tool.empty()) return {};
  const Process& run = host.run({"rocm-sdk " + tool, {tool, "path", "--root"}});
  if (!run.succeeded() || !run.out.starts_with('/')) return {};
  return {tidy_path(trim(run.out))};
}

/// Recent packages install into /opt/rocm/core-X.Y, and `core` links to the chosen release.
Strings rocm_package_roots(Host& host, const std::string& folder) {
  Strings roots = host.newest_first(folder, "core-");
  if (host.is_dir(folder + "/core")) roots.insert(roots.begin(), folder + "/core");
  return roots;
}

}  // namespace

Strings rocm_roots(Host& host, const Settings& settings, const Compiler& compiler,
                   Toolkit& toolkit) {
  const EvidenceScope evidence(host);
  const std::string from_build =
      or_else(enabled_hip_value(host, settings, "CMAKE_HIP_COMPILER_ROCM_ROOT"),
              or_else(settings.build.rocm_root, settings.cmake.first(rocm_root_variables)));
  const std::string root =
      given_root(host, from_build, {"ROCM_PATH", "ROCM_HOME", "HIP_PATH"}, toolkit);
  const std::string opt = compiler.sysroot + "/opt";
  Strings roots = root.empty() ? likely_roots(host, settings, compiler, "hipcc") : Strings{root};
  const Strings numbered = root.empty() ? host.newest_first(opt, "rocm-") : Strings();
  // The first snapshots know nothing of the places below, which is no gap in their evidence.
  toolkit.complete = evidence.is_complete();
  if (name_of(root) == "hip") return {parent_of(root), root};  // HIP_PATH, before ROCm 6
  if (!root.empty()) {
    roots.append_range(rocm_package_roots(host, root));
    return roots;
  }
  const std::string earlier = settings.cmake.first(remembered_hip_prefix + std::string("ROOT"));
  if (!earlier.empty()) roots.insert(roots.begin(), earlier);
  // A compiler that the user named belongs with its own ROCm.
  const Strings named = named_hip_compiler(host, settings);
  const std::string clang = named.empty() ? "" : host.real_path(named[0]);
  if (const std::size_t end = std::min(clang.rfind("/lib/llvm/bin/"), clang.rfind("/llvm/bin/"));
      end != std::string::npos)
    roots.insert(roots.begin(), clang.substr(0, end));
  if (!compiler.cross) roots.append_range(rocm_wheel_roots(host, toolkit));
  roots.push_back(opt + "/rocm");
  roots.append_range(rocm_package_roots(host, opt + "/rocm"));
  roots.append_range(numbered);
  roots.push_back(compiler.sysroot + "/usr");
  return roots;
}

}  // namespace ibdetect
