#include "checks/cuda/extras.h"

#include "checks/cuda/cuda.h"
#include "support/path.h"
#include "toolchain/compiler.h"

namespace ibdetect {

void add_cuda_extras(Host& host, const Layout& layout, const Compiler& compiler, Toolkit& toolkit) {
  const Backend& cuda = toolkit.backend;
  if (cuda.compiler.empty()) return;  // no project builds with it
  const Command version{"nvcc-version " + cuda.compiler, {cuda.compiler, "--version"}};
  host.start(version);
  const auto holds = [&](const Strings& dirs, const Strings& files) {
    return std::ranges::any_of(
        files, [&](const std::string& file) { return !dir_holding(host, dirs, file).empty(); });
  };
  const auto add_headers = [&](Feature extra, const Strings& any_of) {
    add_extra(host, extra, toolkit, [&] {
      return holds(layout.include_dirs, any_of) ||
             holds(compiler_include_dirs(host, compiler), any_of);
    });
  };

  for (const Feature library : feature::cuda_libraries) {
    const std::string name(library.part);
    const std::string header = library == feature::cusolver ? "cusolverDn.h" : name + ".h";
    add_extra(host, library, toolkit, [&] {
      return holds(layout.include_dirs, {header}) &&
             holds(layout.library_dirs, {"lib" + name + ".so"});
    });
  }
  add_headers(feature::cccl, {"thrust/complex.h", "cccl/thrust/complex.h"});
  add_headers(feature::nvjpeg, {"nvjpeg.h"});
  add_headers(feature::nvml, {"nvml.h"});
  add_headers(feature::profiler_api, {"cuda_profiler_api.h"});
  const bool has_first_nvtx = cuda_release(cuda.version) < 1209;
  add_headers(feature::nvtx, {has_first_nvtx ? "nvToolsExt.h" : "nvtx3/nvToolsExt.h"});
  add_extra(host, feature::cupti, toolkit, [&] {
    return holds(layout.include_dirs, {"cupti.h"}) ||
           host.is_file(cuda.root + "/extras/CUPTI/include/cupti.h");
  });
  add_extra(host, feature::libcuda, toolkit, [&] {
    return holds(layout.library_dirs, {"libcuda.so", "stubs/libcuda.so"}) ||
           holds(compiler.library_dirs, {"libcuda.so"});
  });
  add_extra(host, feature::lib64_stubs, toolkit, [&] {
    const Part& runtime = cuda.parts.at(std::string(feature::cudart.part));
    return host.is_file(parent_of(runtime.include_dir) + "/lib64/stubs/libcuda.so");
  });
  add_extra(host, feature::matching_nvcc, toolkit, [&] {
    const std::string release = first_version(after(host.run(version).out, "release "));
    return release.empty() || release == cuda.version;
  });
}

}  // namespace ibdetect
