#include "checks/backend/gpus.h"
#include "checks/backend/toolkit.h"
#include "checks/cuda/cuda.h"
#include "checks/cuda/places.h"
#include "checks/survey.h"
#include "support/path.h"
#include "toolchain/compiler.h"

namespace ibdetect {
namespace {

constexpr PartSpec cuda_runtime = {feature::cudart.part, "cudart", "cuda.h", "CUDA_VERSION"};
constexpr PartSpec cublas_part = {feature::cublas.part, "cublas", "cublas_api.h",
                                  "CUBLAS_VER_MAJOR CUBLAS_VER_MINOR CUBLAS_VER_PATCH"};
constexpr std::array<PartSpec, 2> cuda_companions = {{
    {feature::cudnn.part, "cudnn", "cudnn_version.h cudnn.h",
     "CUDNN_MAJOR CUDNN_MINOR CUDNN_PATCHLEVEL"},
    {feature::nccl.part, "nccl", "nccl.h", "NCCL_MAJOR NCCL_MINOR NCCL_PATCH"},
}};

/// The number in the last line of the form "#if <condition> N".
int limit_in(const Strings& lines, const std::string& condition) {
  int limit = 0;
  for (const std::string& line : lines) {
    if (line.starts_with("#if")) limit = leading_int(after(line, condition)).value_or(limit);
  }
  return limit;
}

bool allows_any_host_compiler(Host& host) {
  const std::array variables = {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "CUDAFLAGS"};
  return std::ranges::any_of(variables, [&](const char* variable) {
    return host.env(variable).contains("-allow-unsupported-compiler");
  });
}

void compare_host_compiler(Host& host, const Settings& settings, const std::string& config_header,
                           Toolkit& toolkit) {
  // CMake passes this one on nvcc's command line.
  const std::string for_cmake = or_else(
      or_else(settings.build.cuda_host_compiler, settings.cmake.first("CMAKE_CUDA_HOST_COMPILER")),
      host.env("CUDAHOSTCXX"));
  const std::string name =
      nvcc_host_compiler(host, for_cmake.empty() ? Strings() : Strings{"-ccbin", for_cmake});
  Command command{"cuda-host-compiler", find_command(host, name)};
  if (command.argv.empty()) return;
  if (command.argv.size() == 1) toolkit.host_compiler_path = command.argv[0];
  command.argv.emplace_back("-v");
  const std::string& banner = host.run(command).err;
  const bool clang = banner.contains("clang version");
  const Strings lines = split(host.lines(config_header, {"__GNUC__", "__clang_major__"}), "\n");
  toolkit.host_compiler = clang ? "clang" : "gcc";
  toolkit.host_compiler_major =
      leading_int(after(banner, toolkit.host_compiler + " version")).value_or(0);
  if (allows_any_host_compiler(host)) return;
  toolkit.host_compiler_limit =
      clang ? limit_in(lines, "__clang_major__ >= ") - 1 : limit_in(lines, "__GNUC__ > ");
}

void examine_nvcc(Host& host, const Settings& settings, const Layout& layout, Toolkit& toolkit) {
  Backend& cuda = toolkit.backend;
  cuda.compiler = host.find_program(join_path(cuda.root, "bin/nvcc"));
  const Command list{"nvcc " + cuda.compiler, {cuda.compiler, "--list-gpu-arch"}};
  if (!cuda.compiler.empty()) host.start(list);

  const std::string config_dir = dir_holding(host, layout.include_dirs, "crt/host_config.h");
  if (config_dir.empty()) {
    toolkit.missing_parts.emplace_back("crt headers");
  } else {
    compare_host_compiler(host, settings, config_dir + "/crt/host_config.h", toolkit);
  }
  if (cuda.compiler.empty()) {
    toolkit.missing_parts.emplace_back("nvcc");
    return;
  }

  const Process& run = host.run(list);
  for (const std::string& word : split(run.out, " \r\n")) {
    const auto number = leading_int(after(word, "compute_"));
    if (number) add_once(toolkit.compiler_architectures, std::to_string(*number));
  }
  std::ranges::sort(toolkit.compiler_architectures, natural_less);
  // Before CUDA 11.1 it rejects the option, which shows that it runs.
  if (!run.succeeded() && !run.err.contains("Unknown option")) {
    cuda.compiler.clear();
    toolkit.missing_parts.emplace_back("working nvcc");
  }
}

void add_cuda_extras(Host& host, const Layout& layout, Toolkit& toolkit) {
  const Backend& cuda = toolkit.backend;
  if (cuda.compiler.empty()) return;  // no project builds with it
  const Command version{"nvcc-version " + cuda.compiler, {cuda.compiler, "--version"}};
  host.start(version);
  for (const Feature library : feature::cuda_libraries) {
    const std::string name(library.part);
    const std::string header = library == feature::cusolver ? "cusolverDn.h" : name + ".h";
    add_extra(host, library, toolkit, [&] {
      return !dir_holding(host, layout.include_dirs, header).empty() &&
             !dir_holding(host, layout.library_dirs, "lib" + name + ".so").empty();
    });
  }
  add_extra(host, feature::lib64_stubs, toolkit, [&] {
    const Part& runtime = cuda.parts.at(std::string(cuda_runtime.name));
    return host.is_file(parent_of(runtime.include_dir) + "/lib64/stubs/libcuda.so");
  });
  add_extra(host, feature::matching_nvcc, toolkit, [&] {
    const std::string release = first_version(after(host.run(version).out, "release "));
    return release.empty() || release == cuda.version;
  });
}

Toolkit find_cuda(Host& host, const Settings& settings, const Compiler& compiler) {
  const EvidenceScope evidence(host);
  Toolkit toolkit;
  toolkit.user_architectures = or_else(
      or_else(settings.build.cuda_architectures, settings.cmake.first("CMAKE_CUDA_ARCHITECTURES")),
      host.env("CUDAARCHS"));
  if (toolkit.user_architectures.empty()) {
    toolkit.user_architectures = host.env("TORCH_CUDA_ARCH_LIST");
  }
  for (const std::string& root : cuda_roots(host, settings, compiler, toolkit)) {
    if (toolkit.given_by.empty() && !host.is_dir(root)) continue;
    const Layout layout = cuda_layout(host, root, compiler);
    if (!adopt_root(host, root, layout, cuda_runtime, "cuda_runtime.h", toolkit)) continue;

    Backend& cuda = toolkit.backend;
    if (const auto number = leading_int(cuda.version)) {
      cuda.version = std::to_string(*number / 1000) + "." + std::to_string(*number % 1000 / 10);
      cuda.parts[std::string(cuda_runtime.name)].version = cuda.version;
    }
    examine_nvcc(host, settings, layout, toolkit);
    add_part(host, layout, cublas_part, toolkit);
    const Layout wider = with_companion_places(host, settings, compiler, layout);
    for (const PartSpec& part : cuda_companions) add_part(host, wider, part, toolkit);
    add_cuda_extras(host, layout, toolkit);
    break;
  }
  toolkit.complete = evidence.is_complete();
  return toolkit;
}

void probe_cuda(Survey& survey) {
  survey.facts.edit<Toolkits>()[Check::cuda] =
      find_cuda(survey.host, survey.settings, survey.facts.compiler);
  Machine* machine = survey.machine();
  if (machine == nullptr) return;
  machine->edit<Gpus>().nvidia = probe_nvidia(survey.host);
  if (machine->edit<Gpus>().nvidia.gpus.empty()) machine->edit<Gpus>().amd = probe_amd(survey.host);
}

constexpr BackendInfo cuda_backend = {
    .title = "CUDA",
    .root_variable = "CUDA_HOME",
    .package_root_variable = "CUDAToolkit_ROOT",
    .compiler_variables = "CMAKE_CUDA_COMPILER CUDACXX",
    .is_for_gpus = true,
    .judge = judge_cuda,
    .explain_lack = explain_cuda_lack,
};

}  // namespace

constinit const CheckInfo cuda_check = {
    .passes_when = "CUDA's toolkit is found",
    .cmake_variables = {cuda_root_variables, "CMAKE_CUDA_COMPILER", "CMAKE_CUDA_HOST_COMPILER",
                        "CMAKE_CUDA_ARCHITECTURES"},
    .backend = &cuda_backend,
    .probe = probe_cuda,
};

}  // namespace ibdetect
