#pragma once

#include <gmock/gmock.h>

#include "fake_machine.h"
#include "plan/projects.h"
#include "render/render.h"

namespace ibdetect {

/// A machine with one InfiniBand port, to which a test adds toolkits and GPUs.
class Backends : public testing::Test {
 public:
  Backends() { machine.set_devinfo(device_text("mlx5_0") + ib_port(1)); }

  void add_library(const std::string& root, const std::string& name, const std::string& header,
                   const std::string& text = "") {
    machine.files[root + "/include/" + header] = text;
    machine.files[root + "/lib/lib" + name + ".so"] = empty_library;
  }
  /// The runtime alone.
  void add_cuda(const std::string& root, int version = 12040) {
    add_library(
        root, "cudart", "cuda.h",
        "#define CUDA_VERSION_X 1\n#  define CUDA_VERSION " + std::to_string(version) + "\r\n");
    machine.files[root + "/include/cuda_runtime.h"] = "";
  }
  /// The runtime, and an nvcc that takes up to gcc 13.
  void add_full_cuda(const std::string& root = "/usr/local/cuda-12.4", int version = 12040) {
    add_cuda(root, version);
    machine.add_program("/usr/bin/c++", "");
    machine.files[root + "/include/crt/host_config.h"] = "#if __GNUC__ > 13\n";
    machine.add_program(root + "/bin/nvcc", "compute_70\ncompute_80\ncompute_86\ncompute_90\n");
  }
  void add_gpus(const Strings& capabilities, const std::string& driver = "550.54.15") {
    std::string out;
    for (std::size_t i = 0; i < capabilities.size(); ++i) {
      const std::string digit = std::to_string(i);
      out += "GPU-a" + digit + "ff, 00000000:" + digit + "B:00.0, " + driver + ", " +
             capabilities[i] + ", NVIDIA X\n";
    }
    machine.add_program("/usr/bin/nvidia-smi", out);
  }
  void add_amd_gpu(int target, int node = 1) {
    machine.files["/sys/class/kfd/kfd/topology/nodes/" + std::to_string(node) + "/properties"] =
        "simd_count 416\ngfx_target_version " + std::to_string(target) + "\n";
    machine.files["/dev/kfd"] = "";
  }
  /// The runtime alone.
  void add_rocm() { add_rocm(rocm_root); }
  void add_rocm(const std::string& root) {
    add_library(root, "amdhip64", "hip/hip_version.h",
                "#define HIP_VERSION_MAJOR 6\n#define HIP_VERSION_MINOR 1\n"
                "#define HIP_VERSION_PATCH 40091\n");
    machine.files[root + "/include/hip/hip_runtime.h"] = "";
  }
  void add_poplar() {
    add_library(poplar, "poplar", "poplar/Graph.hpp");
    machine.files[poplar + "/include/poplar/Engine.hpp"] = "";
    machine.files[poplar + "/enable.sh"] = "";
    add_library(popart, "popart", "popart/version.hpp",
                "#define POPART_VERSION_MAJOR 3\n#define POPART_VERSION_MINOR 3\n"
                "#define POPART_VERSION_PATCH 0\n");
    machine.files["/opt/poplar_sdk/poptorch-3.3.0+113432_ubuntu_20_04-cp38-cp38-linux_x86_64.whl"] =
        "";
  }

  Backend backend(Check check) { return machine.report_with(check).backends.at(check); }
  Strings codes(Check check) { return codes_of(machine.report_with(check)); }
  Examination examine_backends() {
    Options options;
    options.with = {Check::cuda, Check::rocm, Check::ipu};
    return machine.examine(options);
  }
  BuildPlan plan(const std::string& project) {
    return plan_build(find_project(project), examine_backends());
  }
  Strings flags(const std::string& project) { return split(render_flags(plan(project)), "\n"); }

  FakeMachine machine;
  const std::string rocm_root = "/opt/rocm-6.1.0";
  const std::string poplar = "/opt/poplar_sdk/poplar-ubuntu_20_04-3.3.0+7857-b67b";
  const std::string popart = "/opt/poplar_sdk/popart-ubuntu_20_04-3.3.0+7857-b67b";
};

}  // namespace ibdetect
