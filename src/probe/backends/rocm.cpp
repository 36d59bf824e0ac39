#include "probe/backends/accelerators.h"
#include "probe/survey.h"
#include "probe/toolkit.h"
#include "support/path.h"

namespace ibdetect {
namespace {

constexpr PartSpec hip_runtime = {"hip", "amdhip64", "hip/hip_version.h hip/hip_runtime_api.h",
                                  "HIP_VERSION_MAJOR HIP_VERSION_MINOR HIP_VERSION_PATCH"};
constexpr std::array<PartSpec, 3> rocm_parts = {{
    {feature::hipblas.part, "hipblas", "hipblas/hipblas-version.h hipblas-version.h",
     "hipblasVersionMajor hipblasVersionMinor|hipblaseVersionMinor hipblasVersionPatch"},
    {feature::miopen.part, "MIOpen", "miopen/version.h",
     "MIOPEN_VERSION_MAJOR MIOPEN_VERSION_MINOR MIOPEN_VERSION_PATCH"},
    {feature::rccl.part, "rccl", "rccl/rccl.h rccl.h", "NCCL_MAJOR NCCL_MINOR NCCL_PATCH"},
}};

Strings rocm_roots(Host& host, const Settings& settings, const Compiler& compiler,
                   Toolkit& toolkit) {
  const std::string root =
      given_root(host, settings.build.rocm_root, {"ROCM_PATH", "ROCM_HOME", "HIP_PATH"}, toolkit);
  if (name_of(root) == "hip") return {parent_of(root), root};  // HIP_PATH, before ROCm 6
  if (!root.empty()) return {root};
  Strings roots = likely_roots(host, settings, compiler, "hipcc");
  roots.push_back(compiler.sysroot + "/opt/rocm");
  append(roots, host.newest_first(compiler.sysroot + "/opt", "rocm-"));
  roots.push_back(compiler.sysroot + "/usr");
  return roots;
}

std::string rocm_release(Host& host, const std::string& root) {
  std::string version = first_version(host.value(join_path(root, ".info/version")));
  for (const char* header : {"include/rocm-core/rocm_version.h", "include/rocm_version.h"}) {
    if (!version.empty()) break;
    version = header_version(host, join_path(root, header),
                             {"ROCM_VERSION_MAJOR", "ROCM_VERSION_MINOR", "ROCM_VERSION_PATCH"});
  }
  return version;
}

Toolkit find_rocm(Host& host, const Settings& settings, const Compiler& compiler) {
  const EvidenceScope evidence(host);
  Toolkit toolkit;
  toolkit.user_architectures =
      or_else(settings.build.hip_architectures, host.env("PYTORCH_ROCM_ARCH"));
  for (const std::string& root : rocm_roots(host, settings, compiler, toolkit)) {
    if (toolkit.given_by.empty() && !host.is_dir(root)) continue;
    Layout layout{{}, {}, compiler.arch};
    layout.add_prefix(root, compiler.multiarch);
    if (!adopt_root(host, root, layout, hip_runtime, "hip/hip_runtime.h", toolkit)) continue;

    Backend& rocm = toolkit.backend;
    rocm.version = or_else(rocm_release(host, root), rocm.version);
    rocm.compiler = host.find_program(join_path(root, "bin/hipcc"));
    if (rocm.compiler.empty()) toolkit.missing_parts.emplace_back("hipcc");
    for (const PartSpec& part : rocm_parts) add_part(host, layout, part, toolkit);
    break;
  }
  toolkit.complete = evidence.is_complete();
  return toolkit;
}

}  // namespace

void probe_rocm(Survey& survey) {
  survey.facts.toolkits[Check::rocm] =
      find_rocm(survey.host, survey.settings, survey.facts.compiler);
  if (Machine* machine = survey.machine()) machine->amd = probe_amd(survey.host);
}

}  // namespace ibdetect
