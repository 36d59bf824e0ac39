#include "checks/cuda/places.h"

#include "checks/cuda/choices.h"
#include "checks/places.h"
#include "support/path.h"
#include "toolchain/compiler.h"

namespace ibdetect {
namespace {

/// The `nvidia` package folder, if the root is that folder or a wheel inside it.
std::string wheel_folder(const std::string& root) {
  if (name_of(root) == "nvidia") return root;
  return name_of(parent_of(root)) == "nvidia" ? parent_of(root) : std::string();
}

Strings wheel_roots(Host& host, const std::string& folder) {
  Strings roots = host.newest_first(folder, "cu1");
  roots.push_back(join_path(folder, "cuda_runtime"));
  return roots;
}

/// The HPC SDK has <sdk>/cuda/<release>, with math_libs and comm_libs laid out alike beside `cuda`.
/// Each of the three also holds links to its default release.
void add_hpc_sdk_places(Host& host, const std::string& root, Layout& layout) {
  const bool names_release = name_of(parent_of(root)) == "cuda";
  const std::string sdk = parent_of(names_release ? parent_of(root) : root);
  if (names_release) {
    layout.add_prefix(sdk + "/math_libs/" + name_of(root), {});
    layout.add_prefix(sdk + "/comm_libs/" + name_of(root) + "/nccl", {});
  } else if (name_of(root) == "cuda" &&
             !host.answer(Query::kind, sdk + "/math_libs").text.empty()) {
    layout.add_prefix(sdk + "/math_libs", {});
  } else {
    return;
  }
  layout.add_prefix(sdk + "/comm_libs/nccl", {});
}

/// conda's targets/<platform> holds the headers and libraries, but its link to nvcc does not work.
std::string above_targets(const std::string& root) {
  return name_of(parent_of(root)) == "targets" ? parent_of(parent_of(root)) : root;
}

/// The root of the toolkit that this nvcc compiles with; empty if it has none.
std::string toolkit_of_nvcc(Host& host, const std::string& nvcc, const Compiler& compiler) {
  if (!name_of(nvcc).contains("nvcc")) return {};
  const auto has_headers = [&](const std::string& root) {
    return !root.empty() &&
           !dir_holding(host, cuda_layout(host, root, compiler).include_dirs, "cuda.h").empty();
  };
  // Where ccache lies says nothing about the nvcc that it will find on PATH.
  const bool is_cache = name_of(host.answer(Query::real_path, nvcc).text).contains("ccache");
  std::string root = above_targets(parent_of(parent_of(nvcc)));
  if (!is_cache && has_headers(root)) return root;
  root = parent_of(parent_of(host.real_path(nvcc)));
  if (!is_cache && has_headers(root)) return root;

  // It is a wrapper. The nvcc behind it names its root when it lists the steps it would take.
  Strings candidates = {above_targets(host.absolute(nvcc_folder(host, nvcc, "TOP")))};
  if (name_of(root) == "compilers") {  // the HPC SDK's
    const std::string releases = join_path(parent_of(root), "cuda");
    candidates.push_back(parent_of(host.real_path(releases + "/bin")));
    candidates.append_range(host.newest_first(releases, "1"));
  }
  const auto found = std::ranges::find_if(candidates, has_headers);
  return found == candidates.end() ? std::string() : *found;
}

/// The root that the user's variables name, or an empty string.
std::string users_cuda_root(Host& host, const Settings& settings, Toolkit& toolkit) {
  std::string root =
      given_root(host, or_else(settings.build.cuda_root, settings.cmake.first("CUDAToolkit_ROOT")),
                 {"CUDAToolkit_ROOT", "CUDA_HOME", "CUDA_PATH"}, toolkit);
  if (root.empty()) {
    root = host.absolute(later_variable(host, "CUDA_TOOLKIT_ROOT_DIR"));
    if (!root.empty()) toolkit.given_by = "CUDA_TOOLKIT_ROOT_DIR";
  }
  return root;
}

/// Whether the two roots lead to the same headers.
bool is_same_toolkit(Host& host, const std::string& one, const std::string& other,
                     const Compiler& compiler) {
  const auto header_of = [&](const std::string& root) {
    const Layout layout = cuda_layout(host, root == "/usr/lib/cuda" ? "/usr" : root, compiler);
    return host.real_path(dir_holding(host, layout.include_dirs, "cuda.h") + "/cuda.h");
  };
  return one == other || header_of(one) == header_of(other);
}

/// Once CMake has enabled a compiler, it compiles with no other. Notes what the user has named
/// since.
std::string root_of_enabled_cuda(Host& host, const Settings& settings, const Compiler& compiler,
                                 const EnabledCuda& enabled, CudaBuild& build) {
  const Strings named = std::exchange(build.compiler, {enabled.compiler});
  build.is_enabled = true;
  // What CMake recorded comes first, because a ccache link may lead elsewhere by now.
  std::string root = above_targets(enabled.root);
  if (dir_holding(host, cuda_layout(host, root, compiler).include_dirs, "cuda.h").empty())
    root = toolkit_of_nvcc(host, enabled.compiler, compiler);
  const std::string earlier = settings.cmake.first(remembered::root);
  if (!earlier.empty() && is_same_toolkit(host, earlier, root, compiler)) root = earlier;

  Toolkit unused;
  const bool reads_root = named.empty() || !settings.cmake.first("CUDAToolkit_ROOT").empty();
  const std::string given = reads_root ? users_cuda_root(host, settings, unused) : "";
  if (!given.empty() && !is_same_toolkit(host, given, root, compiler))
    build.passed_over.push_back(given);
  if (!named.empty() && host.real_path(named[0]) != host.real_path(enabled.compiler))
    build.passed_over.push_back(named[0]);
  const std::string hosts = host.find_program(named_host_compiler(host, settings));
  if (!hosts.empty() && host.real_path(hosts) != host.real_path(enabled.host_compiler))
    build.passed_over.push_back(hosts);
  return root;
}

}  // namespace

std::string nvcc_folder(Host& host, const std::string& nvcc, const std::string& variable) {
  const Process& steps =
      host.run({"nvcc-root " + nvcc, {nvcc, "--dryrun", "-E", "none.cu"}, {}, true, {}});
  std::string_view value = after(steps.err, "#$ " + variable + "=");
  return std::string(next_line(value));
}

Strings cuda_roots(Host& host, const Settings& settings, const Compiler& compiler, Toolkit& toolkit,
                   CudaBuild& build) {
  // CMake compiles with the nvcc that the user names, whatever root it is given.
  build.compiler = named_cuda_compiler(host, settings);
  const EnabledCuda enabled = enabled_cuda(host, settings);
  std::string root;
  if (!enabled.compiler.empty()) {
    root = root_of_enabled_cuda(host, settings, compiler, enabled, build);
  } else if (!build.compiler.empty() && !host.find_program(build.compiler[0]).empty()) {
    root = toolkit_of_nvcc(host, build.compiler[0], compiler);
  }
  if (!root.empty()) {
    toolkit.given_by = build.is_enabled ? "the CUDA compiler that CMake has enabled"
                                        : "the CUDA compiler that you named";
    return {root};
  }
  root = users_cuda_root(host, settings, toolkit);
  const std::string earlier = settings.cmake.first(remembered::root);
  if (!earlier.empty() && (root.empty() ? host.is_dir(earlier) : root == earlier)) {
    const std::string nvcc = host.find_program(settings.cmake.first(remembered::compiler));
    if (build.compiler.empty() && !nvcc.empty()) build.compiler = {nvcc};
    return {earlier};
  }
  if (root == "/usr/lib/cuda" || root == "/usr/lib/nvidia-cuda-toolkit") {
    return {"/usr", root};  // Debian keeps its files under /usr
  }
  if (name_of(root) == "nvidia") return wheel_roots(host, root);
  if (above_targets(root) != root) return {above_targets(root), root};
  if (!root.empty()) return {root};

  Strings roots = cmake_prefixes(host, settings, compiler);
  root = toolkit_of_nvcc(host, host.find_program("nvcc"), compiler);
  if (!root.empty()) roots.push_back(root);
  roots.append_range(likely_roots(host, settings, compiler, "nvcc"));
  roots.emplace_back("/usr/local/cuda");
  roots.append_range(host.newest_first("/usr/local", "cuda-"));
  roots.append_range(Strings{"/opt/cuda", compiler.sysroot + "/usr"});
  for (const std::string& packages : site_packages(host)) {
    if (host.is_dir(packages + "/nvidia"))
      roots.append_range(wheel_roots(host, packages + "/nvidia"));
  }
  return roots;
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
  add_hpc_sdk_places(host, root, layout);
  return layout;
}

Layout with_companion_places(Host& host, const Settings& settings, const Compiler& compiler,
                             const Layout& toolkit) {
  Layout layout{{}, {}, compiler.arch};
  // Each of these is read by at least one project's build.
  for (const char* variable : {"CUDNN_INCLUDE_DIR", "NCCL_INCLUDE_DIR"})
    layout.include_dirs.append_range(host.path_list(variable));
  for (const char* variable : {"CUDNN_LIBRARY", "CUDNN_LIB_DIR", "NCCL_LIBRARY", "NCCL_LIB_DIR"}) {
    for (const std::string& path : host.path_list(variable))
      layout.library_dirs.push_back(host.is_file(path) ? parent_of(path) : path);
  }
  for (const char* variable : {"CUDNN_ROOT", "CUDNN_PATH", "NCCL_ROOT", "NCCL_PATH"})
    layout.add_prefix(host.absolute(host.env(variable)), compiler.multiarch);
  layout.include_dirs.append_range(toolkit.include_dirs);
  layout.library_dirs.append_range(toolkit.library_dirs);
  Strings prefixes = cmake_prefixes(host, settings, compiler);
  prefixes.append_range(Strings{conda_prefix(host, compiler), compiler.sysroot + "/usr"});
  for (const std::string& prefix : prefixes) layout.add_prefix(prefix, compiler.multiarch);
  layout.include_dirs.push_back(compiler.sysroot + "/usr/include/" + compiler.multiarch.front());
  return layout;
}

}  // namespace ibdetect
