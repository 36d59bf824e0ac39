#pragma once

#include "model/facts.h"

// Drivers and hardware, which are separate from the toolkits. No GPU library is loaded, and no
// other host is contacted.
namespace ibdetect {

GpuFacts probe_nvidia(Host& host);
GpuFacts probe_amd(Host& host);
IpuFacts probe_ipus(Host& host);

/// The place of the PCI device that `sysfs_dir` is, or links to.
PciPlace pci_place(Host& host, const std::string& sysfs_dir);

}  // namespace ibdetect
