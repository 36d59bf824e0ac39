#include "probe/backends/accelerators.h"
#include "probe/compiler.h"
#include "probe/places.h"
#include "probe/survey.h"
#include "probe/toolkit.h"
#include "support/path.h"

namespace ibdetect {
namespace {

constexpr PartSpec cuda_runtime = {"cudart", "cudart", "cuda.h", "CUDA_VERSION"};
constexpr std::array<PartSpec, 3> cuda_parts = {{
    {feature::cublas.part, "cublas", "cublas_api.h",
     "CUBLAS_VER_MAJOR CUBLAS_VER_MINOR CUBLAS_VER_PATCH"},
    {feature::cudnn.part, "cudnn", "cudnn_version.h cudnn.h",
     "CUDNN_MAJOR CUDNN_MINOR CUDNN_PATCHLEVEL"},
    {feature::nccl.part, "nccl", "nccl.h", "NCCL_MAJOR NCCL_MINOR NCCL_PATCH"},
}};

/// The `nvidia` package folder, if the root is that folder or a wheel inside it.
std::string wheel_folder(const std::string& root) {
  if (name_of(root) == "nvidia") return root;
  return name_of(parent_of(root)) == "nvidia" ? parent_of(root) : std::string();
}

Layout cuda_layout(Host& host, const std::string& root, const Compiler& compiler) {
  Layout layout{{}, {}, compiler.arch};
  layout.add_prefix(root, compiler.multiarch);
  if (host.is_dir(join_path(root, "targets"))) {
    const std::string arch = replace_all(compiler.arch, "powerpc", "ppc");
    layout.add_prefix(join_path(root, "targets/" + arch + "-linux"), {});
    if (arch == "aarch64") layout.add_prefix(join_path(root, "targets/sbsa-linux"), {});
  }
  const std::string wheels = wheel_folder(root);
  if (!wheels.empty()) {
    for (const char* wheel : {"cuda_runtime", "cuda_nvcc", "cublas", "cudnn", "nccl"}) {
      layout.add_prefix(join_path(wheels, wheel), {});
    }
  }
  return layout;
}

Strings wheel_roots(Host& host, const std::string& folder) {
  Strings roots = host.newest_first(folder, "cu1");
  roots.push_back(join_path(folder, "cuda_runtime"));
  return roots;
}

Strings cuda_roots(Host& host, const Settings& settings, const Compiler& compiler,
                   Toolkit& toolkit) {
  std::string root = given_root(host, settings.build.cuda_root,
                                {"CUDAToolkit_ROOT", "CUDA_HOME", "CUDA_PATH"}, toolkit);
  if (root == "/usr/lib/cuda" || root == "/usr/lib/nvidia-cuda-toolkit") {
    return {"/usr", root};  // Debian keeps its files under /usr
  }
  if (name_of(root) == "nvidia") return wheel_roots(host, root);
  if (!root.empty()) return {root};

  Strings roots;
  const std::string nvcc =
      host.find_program(or_else(settings.build.cuda_compiler, host.env("CUDACXX")));
  if (!nvcc.empty()) roots.push_back(parent_of(parent_of(host.real_path(nvcc))));
  append(roots, likely_roots(host, settings, compiler, "nvcc"));
  roots.emplace_back("/usr/local/cuda");
  append(roots, host.newest_first("/usr/local", "cuda-"));
  append(roots, {"/opt/cuda", compiler.sysroot + "/usr"});
  for (const std::string& packages : site_packages(host)) {
    if (host.is_dir(packages + "/nvidia")) append(roots, wheel_roots(host, packages + "/nvidia"));
  }
  return roots;
}

/// cuDNN and NCCL are installed apart from the toolkit as often as inside it.
void add_companion_places(Host& host, const Settings& settings, const Compiler& compiler,
                          const std::string& root, Layout& layout) {
  Layout named{{}, {}, compiler.arch};
  for (const char* variable : {"CUDNN_ROOT", "NCCL_ROOT"}) {
    named.add_prefix(host.absolute(host.env(variable)), compiler.multiarch);
  }
  layout.include_dirs.insert(layout.include_dirs.begin(), named.include_dirs.begin(),
                             named.include_dirs.end());
  layout.library_dirs.insert(layout.library_dirs.begin(), named.library_dirs.begin(),
                             named.library_dirs.end());
  // The HPC SDK keeps <version>/math_libs beside <version>/cuda.
  if (name_of(parent_of(root)) == "cuda") {
    layout.add_prefix(parent_of(parent_of(root)) + "/math_libs/" + name_of(root), {});
  }
  Strings prefixes = cmake_prefixes(host, settings, compiler);
  append(prefixes, {conda_prefix(host, compiler), compiler.sysroot + "/usr"});
  for (const std::string& prefix : prefixes) layout.add_prefix(prefix, compiler.multiarch);
  layout.include_dirs.push_back(compiler.sysroot + "/usr/include/" + compiler.multiarch.front());
}

/// The number in the last line of the form "#if <condition> N".
int limit_in(const Strings& lines, const std::string& condition) {
  int limit = 0;
  for (const std::string& line : lines) {
    if (starts_with(line, "#if")) limit = leading_int(after(line, condition)).value_or(limit);
  }
  return limit;
}

void compare_host_compiler(Host& host, const Settings& settings, const std::string& config_header,
                           Toolkit& toolkit) {
  const std::string name = or_else(settings.build.cuda_host_compiler,
                                   or_else(host.env("CUDAHOSTCXX"), host.env("NVCC_CCBIN")));
  Command command{"cuda-host-compiler", find_command(host, or_else(name, "gcc")), {}, false, {}};
  if (command.argv.empty()) return;
  command.argv.emplace_back("-v");
  const std::string& banner = host.run(command).err;
  const bool clang = contains(banner, "clang version");
  const Strings lines = split(host.lines(config_header, {"__GNUC__", "__clang_major__"}), "\n");
  toolkit.host_compiler = clang ? "clang" : "gcc";
  toolkit.host_compiler_major =
      leading_int(after(banner, toolkit.host_compiler + " version")).value_or(0);
  toolkit.host_compiler_limit =
      clang ? limit_in(lines, "__clang_major__ >= ") - 1 : limit_in(lines, "__GNUC__ > ");
}

void examine_nvcc(Host& host, const Settings& settings, const Layout& layout, Toolkit& toolkit) {
  Backend& cuda = toolkit.backend;
  cuda.compiler = host.find_program(join_path(cuda.root, "bin/nvcc"));
  const Command list{"nvcc " + cuda.compiler, {cuda.compiler, "--list-gpu-arch"}, {}, false, {}};
  if (!cuda.compiler.empty()) host.start(list);

  const std::string config_dir = dir_holding(host, layout.include_dirs, "crt/host_config.h");
  if (config_dir.empty()) {
    toolkit.missing_parts.emplace_back("crt headers");
  } else {
    compare_host_compiler(host, settings, config_dir + "/crt/host_config.h", toolkit);
  }
  if (cuda.compiler.empty()) return toolkit.missing_parts.push_back("nvcc");

  const Process& run = host.run(list);
  for (const std::string& word : split(run.out, " \r\n")) {
    const auto number = leading_int(after(word, "compute_"));
    if (number) add_once(toolkit.nvcc_architectures, std::to_string(*number));
  }
  std::sort(toolkit.nvcc_architectures.begin(), toolkit.nvcc_architectures.end(), natural_less);
  // Before CUDA 11.1 it rejects the option, which shows that it runs.
  if (!run.succeeded() && !contains(run.err, "Unknown option")) {
    cuda.compiler.clear();
    toolkit.missing_parts.emplace_back("working nvcc");
  }
}

Toolkit find_cuda(Host& host, const Settings& settings, const Compiler& compiler) {
  const EvidenceScope evidence(host);
  Toolkit toolkit;
  toolkit.user_architectures = or_else(settings.build.cuda_architectures, host.env("CUDAARCHS"));
  if (toolkit.user_architectures.empty()) {
    toolkit.user_architectures = host.env("TORCH_CUDA_ARCH_LIST");
  }
  for (const std::string& root : cuda_roots(host, settings, compiler, toolkit)) {
    if (toolkit.given_by.empty() && !host.is_dir(root)) continue;
    Layout layout = cuda_layout(host, root, compiler);
    if (!adopt_root(host, root, layout, cuda_runtime, "cuda_runtime.h", toolkit)) continue;

    Backend& cuda = toolkit.backend;
    if (const auto number = leading_int(cuda.version)) {
      cuda.version = std::to_string(*number / 1000) + "." + std::to_string(*number % 1000 / 10);
      cuda.parts[std::string(cuda_runtime.name)].version = cuda.version;
    }
    examine_nvcc(host, settings, layout, toolkit);
    add_companion_places(host, settings, compiler, root, layout);
    for (const PartSpec& part : cuda_parts) add_part(host, layout, part, toolkit);
    break;
  }
  toolkit.complete = evidence.is_complete();
  return toolkit;
}

}  // namespace

void probe_cuda(Survey& survey) {
  survey.facts.toolkits[Check::cuda] =
      find_cuda(survey.host, survey.settings, survey.facts.compiler);
  if (Machine* machine = survey.machine()) machine->nvidia = probe_nvidia(survey.host);
}

}  // namespace ibdetect
