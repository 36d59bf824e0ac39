#pragma once

#include "checks/backend/backend.h"

// Drivers and hardware, which are separate from the toolkits. No GPU library is loaded, and no
// other host is contacted.
namespace ibdetect {

struct PciPlace {
  std::string path;  ///< under /sys/devices
  std::string numa_node;
};

struct Gpu {
  Accelerator accelerator;
  bool visible = true;
  PciPlace place;
};

/// A libcuda that is newer than the kernel's driver, from one of NVIDIA's cuda-compat packages.
struct CompatDriver {
  std::string dir;
  std::string version;
  bool is_loaded = false;  ///< the loader takes it before the driver's own
};

struct GpuFacts {
  std::vector<Gpu> gpus;
  std::string driver_version;
  bool complete = true;
  std::string problem;        ///< why the GPUs could not all be listed
  bool order_is_sure = true;  ///< false if indices in *_VISIBLE_DEVICES may mean other GPUs
  std::string stub_driver;    ///< CUDA: a stub libcuda on the loader's path
  CompatDriver compat;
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
    return !found.empty() && !std::ranges::any_of(found, [&](const std::string& gpu) {
      return gpu.empty() || runs(gpu);
    });
  }
};

struct Gpus {
  GpuFacts nvidia;
  GpuFacts amd;
};

GpuFacts probe_nvidia(Host& host);
GpuFacts probe_amd(Host& host);

/// The place of the PCI device that `sysfs_dir` is, or links to.
PciPlace pci_place(Host& host, const std::string& sysfs_dir);

/// Adds one vendor's GPUs and driver to the backend, and returns the architectures to cover: none
/// if any is unknown.
Strings collect_gpus(const Facts& facts, GpuFacts Gpus::* vendor, Backend& backend,
                     Judgement& judgement);
/// Reports a toolkit whose code would run on none of this machine's GPUs, because they are all the
/// `other` vendor's. A target is judged by its driver instead.
void check_vendor(const Facts& facts, Check backend, GpuFacts Gpus::* own, GpuFacts Gpus::* other,
                  const std::string& list_variable, Judgement& judgement);

}  // namespace ibdetect
