#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/host.h"
#include "ibdetect/report.h"

// What the probes saw of the GPU and IPU toolkits, and of their hardware.
namespace ibdetect {

struct Toolkit {
  Backend backend;
  std::string given_by;  ///< the setting that named the only root to try
  Strings broken;        ///< for each half-installed root: where, and what it lacks
  Strings missing_parts;
  bool complete = true;
  std::string user_architectures;
  Strings compiler_architectures;  ///< all that it can build; empty if it did not say
  /// The extras of features.h that the toolkit has. One that an old snapshot was never asked about
  /// is among them, so that the snapshot keeps its switches.
  Strings extras;

  // ROCm
  std::string hip_clang;        ///< the clang++ behind hipcc, which CMake calls directly
  std::string hip_clang_error;  ///< what it said, if it could not compile HIP on its own

  // CUDA
  std::string host_compiler;  ///< gcc or clang
  std::string host_compiler_path;
  int host_compiler_major = 0;
  int host_compiler_limit = 0;  ///< the newest major release that nvcc takes; 0 if there is none

  // Poplar
  Strings enable_scripts;  ///< still to be sourced
};

struct PciPlace {
  std::string path;  ///< under /sys/devices
  std::string numa_node;
};

struct Gpu {
  Accelerator accelerator;
  bool visible = true;
  PciPlace place;
};

struct GpuFacts {
  std::vector<Gpu> gpus;
  std::string driver_version;
  bool complete = true;
  std::string problem;        ///< why the GPUs could not all be listed
  bool order_is_sure = true;  ///< false if indices in *_VISIBLE_DEVICES may mean other GPUs
  std::string stub_driver;    ///< CUDA: a stub libcuda on the loader's path
  Outcome kfd_access = Outcome::unrecorded;

  /// Those of the GPUs that a job may get. An empty one stands for a GPU that did not say.
  [[nodiscard]] Strings architectures() const {
    Strings found;
    for (const Gpu& gpu : gpus) {
      if (gpu.visible || !order_is_sure) found.push_back(gpu.accelerator.architecture);
    }
    if (!problem.empty()) found.emplace_back();
    return found;
  }

  /// Whether there are GPUs, and `runs` is false for the architecture of each.
  template <class Test>
  [[nodiscard]] bool none_runs(const Test& runs) const {
    const Strings found = architectures();
    return !found.empty() &&
           !any_passes(found, [&](const std::string& gpu) { return gpu.empty() || runs(gpu); });
  }
};

struct IpuFacts {
  std::vector<Accelerator> local;
  std::string fabric_config;  ///< the variable or folder that configures IPU-over-Fabric
  bool complete = true;
};

/// The module that lets an adapter reach each vendor's GPU memory; empty if none is loaded.
struct PeerMemory {
  std::string nvidia;
  std::string amd;
};

struct GlooFacts {
  std::optional<Gloo> gloo;
  std::string headers_only;  ///< an include directory whose library was not found
  bool complete = true;
};

}  // namespace ibdetect
