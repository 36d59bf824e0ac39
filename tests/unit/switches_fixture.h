#pragma once

#include "backend_fixture.h"
#include "checks/cuda/cuda.h"
#include "checks/rocm/rocm.h"

namespace ibdetect {

/// It starts with a CUDA 12.6 that every project takes.
class Switches : public Backends {
 public:
  Switches() { add_whole_cuda(cuda); }

  void add_whole_cuda(const std::string& root) {
    add_full_cuda(root, 12060);
    set_nvcc(root, "compute_50 compute_60 compute_70 compute_80 compute_86 compute_90");
    for (const std::string name : {"cufft", "cufile", "curand", "cusparse", "nccl", "nvrtc"})
      add_library(root, name, name + ".h");
    add_library(root, "cusolver", "cusolverDn.h");
    add_library(root, "cublas", "cublas_api.h");
    add_library(root, "cudnn", "cudnn.h", "#define CUDNN_MAJOR 9\n#define CUDNN_MINOR 1\n");
    for (const char* header : {"thrust/complex.h", "nvjpeg.h", "nvml.h", "nvToolsExt.h",
                               "nvtx3/nvToolsExt.h", "cuda_profiler_api.h", "cupti.h"})
      machine.files[root + "/include/" + header] = "";
    machine.files[root + "/lib64/stubs/libcuda.so"] = empty_library;
  }
  void set_nvcc(const std::string& root, const std::string& output) {
    machine.add_program(root + "/bin/nvcc", output);
  }
  void add_whole_rocm() {
    add_rocm();
    machine.add_program(rocm_root + "/bin/hipcc", "");
    machine.add_program(rocm_root + "/llvm/bin/clang++", "",
                        "\tgfx906\n\tgfx908\n\tgfx90a\n\tgfx942\n");
    machine.files[rocm_root + "/lib/cmake/hip-lang/hip-lang-config.cmake"] = "";
    add_library(rocm_root, "hipblas", "hipblas/hipblas-version.h");
    add_library(rocm_root, "MIOpen", "miopen/version.h");
    add_library(rocm_root, "rccl", "rccl/rccl.h");
    for (const Feature package : feature::rocm_packages)
      machine.files[rocm_root + "/lib/cmake/" + std::string(package.part) + "/config.cmake"] = "";
  }
  /// Leaves only libNAME.so.9, as a wheel does.
  void drop_link(const std::string& name) {
    machine.remove(cuda + "/lib/lib" + name + ".so");
    machine.files[cuda + "/lib/lib" + name + ".so.9"] = empty_library;
  }

  /// The projects that get the backend.
  std::string takers(Check backend) {
    Strings names;
    for (const Project& project : known_projects()) {
      if (std::ranges::contains(plan(project.name).features_on, Feature{backend}))
        names.emplace_back(project.name);
    }
    return join(names, " ");
  }
  std::string messages(const std::string& project) {
    BuildPlan made = plan(project);
    made.remarks.append_range(made.warnings);
    return join(made.remarks, "\n");
  }

  static std::string gcc_steps(int release) {
    const std::string number = std::to_string(release);
    return "gcc version " + number + ".1.0\n collect2 -o <scratch> -L/usr/lib/gcc/x/../" + number +
           " -L/usr/lib\n";
  }

  const Process too_new = {
      Ending::exited, 1, "",
      "/cuda/crt/host_config.h:137:2: error: #error -- unsupported GNU version! gcc versions later "
      "than 13 are not supported! The nvcc flag\n"};
  const std::string cuda = "/usr/local/cuda";
  const std::string all_cuda = "gloo pytorch paddle flexflow flexflow-train";
  const std::string all_rocm = "gloo pytorch paddle flexflow";
};

}  // namespace ibdetect
