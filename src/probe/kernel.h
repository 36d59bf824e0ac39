#pragma once

#include "model/facts.h"

// What sysfs and /dev add to the output of ibv_devinfo.
namespace ibdetect {

/// The folder of a port in sysfs.
std::string port_dir(const std::string& device, int port);

/// Fills in the ports, rates and GIDs that ibv_devinfo left out. Reads nothing that it printed.
void complete_from_sysfs(Host& host, DevinfoFacts& devinfo);

KernelFacts probe_kernel(Host& host, const DevinfoFacts& devinfo, const RuntimeLibrary& runtime);

/// The place of the PCI device that `sysfs_dir` is, or links to.
PciPlace pci_place(Host& host, const std::string& sysfs_dir);
void locate_devices(Host& host, DevinfoFacts& devinfo);

}  // namespace ibdetect
