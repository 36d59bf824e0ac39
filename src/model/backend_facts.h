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

  // CUDA
  Strings nvcc_architectures;
  std::string host_compiler;  ///< gcc or clang
  int host_compiler_major = 0;
  int host_compiler_limit = 0;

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
  std::string problem;        ///< why the GPUs could not be listed
  bool order_is_sure = true;  ///< false if indices in *_VISIBLE_DEVICES may mean other GPUs
  std::string stub_driver;    ///< CUDA: a stub libcuda on the loader's path
  Outcome kfd_access = Outcome::unrecorded;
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

}  // namespace ibdetect
