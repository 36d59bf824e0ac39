#include "checks/backend/gpus.h"
#include "checks/backend/toolkit.h"
#include "checks/rocm/places.h"
#include "checks/rocm/rocm.h"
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

/// CMake does not take hipcc, and calls this clang++ itself.
std::string find_hip_clang(Host& host, const std::string& root) {
  const std::string named = or_else(host.env("CMAKE_HIP_COMPILER"), host.env("HIPCXX"));
  if (!named.empty()) return host.find_program(named);
  Strings dirs = host.path_list("HIP_CLANG_PATH");
  dirs.append_range(Strings{root + "/lib/llvm/bin", root + "/llvm/bin"});
  std::string dir = dir_holding(host, dirs, "clang++");
  const std::string hipconfig = host.find_program(root + "/bin/hipconfig");
  if (dir.empty() && !hipconfig.empty()) {
    const Command ask{"hipconfig " + hipconfig, {hipconfig, "--hipclangpath"}};
    dir = trim(host.run(ask).out);
  }
  return dir.empty() ? dir : host.find_program(join_path(dir, "clang++"));
}

/// Why clang++ cannot compile HIP without hipcc's options, as Debian 12's cannot; empty if it can.
std::string hip_clang_error(Host& host, const std::string& clang) {
  Command trial{"hip-trial " + clang, {clang}, {}, true, "\n"};
  trial.argv.append_range(split_words(or_else(host.env("CMAKE_HIP_FLAGS"), host.env("HIPFLAGS"))));
  trial.argv.append_range(Strings{"-x", "hip", "--cuda-device-only", "-E", "<scratch>/source", "-o",
                                  "<scratch>/output"});
  const Process& run = host.run(trial);
  if (run.ending != Ending::exited || run.code == 0) return {};
  std::string_view errors = run.err;
  return or_else(excerpt(next_line(errors)), "it gave no reason");
}

void examine_hip_clang(Host& host, Toolkit& toolkit) {
  toolkit.language_compiler = find_hip_clang(host, toolkit.backend.root);
  const std::string& clang = toolkit.language_compiler;
  if (clang.empty()) return;
  toolkit.language_compiler_error = hip_clang_error(host, clang);
  if (!toolkit.language_compiler_error.empty()) return;
  const Command list{"hip-clang " + clang,
                     {clang, "--target=amdgcn-amd-amdhsa", "-nogpulib", "--print-supported-cpus"},
                     {},
                     false,
                     {}};
  const Process& run = host.run(list);
  for (const std::string& word : split(run.out + run.err, " \t\r\n")) {
    if (word.starts_with("gfx")) add_once(toolkit.compiler_architectures, word);
  }
}

/// Before 3.27, CMake looks for HIP's language package in lib/cmake alone. Debian has it elsewhere.
bool cmake_finds_hip_language(Host& host, const Layout& layout, const std::string& root) {
  const std::string dir =
      dir_holding(host, layout.library_dirs, "cmake/hip-lang/hip-lang-config.cmake");
  if (dir.empty() || host.is_dir(root + "/lib/cmake/hip-lang")) return true;
  const std::string cmake = host.find_program("cmake");
  if (cmake.empty()) return true;
  const std::string version = first_version(host.run({"cmake-version", {cmake, "--version"}}).out);
  return !natural_less(version, "3.27");
}

void add_rocm_extras(Host& host, const Layout& layout, Toolkit& toolkit) {
  const std::string& root = toolkit.backend.root;
  Strings dirs = layout.library_dirs;
  dirs.push_back(join_path(root, "share"));
  for (const Feature package : feature::rocm_packages) {
    add_extra(host, package, toolkit, [&] {
      return std::ranges::any_of(dirs, [&](const std::string& dir) {
        return host.is_dir(dir + "/cmake/" + std::string(package.part));
      });
    });
  }
  add_extra(host, feature::hip_language, toolkit, [&] {
    return toolkit.language_compiler_error.empty() && cmake_finds_hip_language(host, layout, root);
  });
}

Toolkit find_rocm(Host& host, const Settings& settings, const Compiler& compiler) {
  Toolkit toolkit;
  const Strings roots = rocm_roots(host, settings, compiler, toolkit);
  const EvidenceScope evidence(host);
  toolkit.user_architectures = or_else(
      or_else(settings.build.hip_architectures, settings.cmake.first("CMAKE_HIP_ARCHITECTURES")),
      host.env("PYTORCH_ROCM_ARCH"));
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
    if (!rocm.compiler.empty()) examine_hip_clang(host, toolkit);
    add_rocm_extras(host, layout, toolkit);
    break;
  }
  toolkit.complete = toolkit.complete && evidence.is_complete();
  return toolkit;
}

void probe_rocm(Survey& survey) {
  survey.facts.edit<Toolkits>()[Check::rocm] =
      find_rocm(survey.host, survey.settings, survey.facts.compiler);
  Machine* machine = survey.machine();
  if (machine == nullptr) return;
  machine->edit<Gpus>().amd = probe_amd(survey.host);
  if (machine->edit<Gpus>().amd.gpus.empty() &&
      survey.facts.edit<Toolkits>()[Check::rocm].backend.found)
    machine->edit<Gpus>().nvidia = probe_nvidia(survey.host);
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
    .cmake_variables = {rocm_root_variables, "CMAKE_HIP_ARCHITECTURES"},
    .backend = &rocm_backend,
    .probe = probe_rocm,
};

}  // namespace ibdetect
