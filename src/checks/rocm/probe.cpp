#include "checks/backend/gpus.h"
#include "checks/backend/toolkit.h"
#include "checks/rocm/packages.h"
#include "checks/rocm/places.h"
#include "checks/rocm/rocm.h"
#include "checks/rocm/trial.h"
#include "checks/survey.h"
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

std::string rocm_release(Host& host, const std::string& root) {
  std::string version = first_version(host.value(join_path(root, ".info/version")));
  for (const char* header : {"include/rocm-core/rocm_version.h", "include/rocm_version.h"}) {
    if (!version.empty()) break;
    version = header_version(host, join_path(root, header),
                             {"ROCM_VERSION_MAJOR", "ROCM_VERSION_MINOR", "ROCM_VERSION_PATCH"});
  }
  return version;
}

/// Before 3.27, CMake looks for HIP's language package in lib/cmake alone. Debian has it elsewhere.
bool cmake_finds_hip_language(Host& host, const Settings& settings, const Layout& layout,
                              const std::string& root) {
  const std::string dir =
      dir_holding(host, layout.library_dirs, "cmake/hip-lang/hip-lang-config.cmake");
  // An earlier snapshot was not asked this, and keeps its answer.
  if (dir.empty()) return host.exists(root + "/lib/cmake/hip-lang/hip-lang-targets.cmake");
  if (settings.build.is_cmake || host.is_dir(root + "/lib/cmake/hip-lang")) return true;
  const std::string cmake = host.find_program("cmake");
  if (cmake.empty()) return true;
  const std::string version = first_version(host.run({"cmake-version", {cmake, "--version"}}).out);
  return !natural_less(version, "3.27");
}

void add_rocm_extras(Host& host, const Settings& settings, const Layout& layout, Toolkit& toolkit) {
  const std::string& root = toolkit.backend.root;
  Strings dirs = layout.library_dirs;
  dirs.push_back(join_path(root, "share"));
  const auto has_package = [&](Feature package) {
    return std::ranges::any_of(dirs, [&](const std::string& dir) {
      return host.is_dir(dir + "/cmake/" + std::string(package.part));
    });
  };
  for (const Feature package : feature::rocm_packages)
    add_extra(host, package, toolkit, [&] { return has_package(package); });
  const std::string& release = toolkit.backend.version;
  add_extra(host, feature::hipfile, toolkit,
            [&] { return natural_less(release, "7.14") || has_package(feature::hipfile); });
  add_extra(host, feature::rocprofiler, toolkit, [&] {
    return has_package(feature::rocprofiler) && !natural_less(release, "7") &&
           host.is_file(join_path(root, "include/rocm-core/rocm_version.h"));
  });
  add_extra(host, feature::hip_language, toolkit, [&] {
    return toolkit.backend.compiler.empty() ||
           cmake_finds_hip_language(host, settings, layout, root);
  });
}

/// Display and processing accelerators only: an AMD chip that drives a screen says nothing about
/// the build's purpose.
Strings idle_amd_accelerators(Host& host) {
  Strings addresses;
  if (host.ask(Query::kind, "/sys/class/kfd/kfd").outcome != Outcome::absent) return addresses;
  for (const std::string& address : host.list("/sys/bus/pci/devices")) {
    const std::string device = "/sys/bus/pci/devices/" + address;
    if (host.value(device + "/vendor") != "0x1002") continue;
    const std::string kind = host.value(device + "/class");
    if (kind.starts_with("0x0380") || kind.starts_with("0x12")) addresses.push_back(address);
  }
  return addresses;
}

Toolkit find_rocm(Host& host, const Settings& settings, const Compiler& compiler) {
  Toolkit toolkit;
  const Strings roots = rocm_roots(host, settings, compiler, toolkit);
  const EvidenceScope evidence(host);
  toolkit.user_architectures = or_else(
      or_else(settings.build.hip_architectures, settings.cmake.first("CMAKE_HIP_ARCHITECTURES")),
      lasting_variable(host, settings, "PYTORCH_ROCM_ARCH"));
  for (const std::string& root : roots) {
    if (toolkit.given_by.empty() && !host.is_dir(root)) continue;
    Layout layout{{}, {}, compiler.arch};
    layout.add_prefix(root, compiler.multiarch);
    if (!adopt_root(host, root, layout, hip_runtime, "hip/hip_runtime.h", toolkit)) continue;

    Backend& rocm = toolkit.backend;
    rocm.version = or_else(rocm_release(host, root), rocm.version);
    rocm.compiler = host.find_program(join_path(root, "bin/hipcc"));
    if (rocm.compiler.empty()) toolkit.missing_parts.emplace_back("hipcc");
    for (const PartSpec& part : rocm_parts) add_part(host, layout, part, toolkit);
    add_rocm_extras(host, settings, layout, toolkit);
    break;
  }
  toolkit.complete = toolkit.complete && evidence.is_complete();
  return toolkit;
}

void probe_rocm(Survey& survey) {
  Host& host = survey.host;
  Toolkit toolkit = find_rocm(host, survey.settings, survey.facts.compiler);
  if (Machine* machine = survey.machine()) {
    Gpus& gpus = machine->edit<Gpus>();
    gpus.amd = probe_amd(host);
    if (gpus.amd.gpus.empty() && toolkit.backend.found) {
      gpus.nvidia = probe_nvidia(host);
      machine->edit<AmdDriverFacts>().idle_accelerators = idle_amd_accelerators(host);
    }
  }
  // Each stands until a trial says otherwise.
  toolkit.settle(feature::working_hipcc, std::nullopt);
  toolkit.settle(feature::whole_packages, std::nullopt);
  if (!toolkit.backend.compiler.empty()) try_hip(survey, toolkit);
  survey.facts.edit<Toolkits>()[Check::rocm] = std::move(toolkit);
}

constexpr BackendInfo rocm_backend = {
    .title = "ROCm",
    .root_variable = "ROCM_PATH",
    .package_root_variable = "hip_ROOT",
    .is_for_gpus = true,
    .judge = judge_rocm,
    .explain_lack = explain_rocm_lack,
};

}  // namespace

constinit const CheckInfo rocm_check = {
    .passes_when = "ROCm's toolkit is found",
    .cmake_variables =
        {rocm_root_variables, "CMAKE_HIP_ARCHITECTURES CMAKE_HIP_COMPILER",
         "CMAKE_HIP_COMPILER_ARG1 CMAKE_HIP_COMPILER_TARGET CMAKE_HIP_FLAGS",
         "CMAKE_PLATFORM_INFO_DIR _IBDETECT_ROCM_ROOT _IBDETECT_ROCM_HIPCXX",
         "_IBDETECT_ROCM_HIPFLAGS _IBDETECT_ROCM_PYTORCH_ROCM_ARCH CMAKE_COMMAND",
         "CMAKE_HIP_IMPLICIT_LINK_DIRECTORIES CMAKE_HIP_PLATFORM _IBDETECT_ROCM_POLICY",
         "HIP_PLATFORM _IBDETECT_ROCM_HIP_PLATFORM CMAKE_GENERATOR CMAKE_MAKE_PROGRAM",
         hip_package_variables},
    .backend = &rocm_backend,
    .probe = probe_rocm,
};

}  // namespace ibdetect
