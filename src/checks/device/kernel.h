#pragma once

#include "checks/device/facts.h"

// What sysfs and /dev add to the output of ibv_devinfo.
namespace ibdetect {

// The folders of a device and of a port in sysfs.
std::string device_dir(const std::string& name);
std::string port_dir(const std::string& device, int port);

/// Adds the true rates, and the ports that ibv_devinfo left out.
void complete_from_sysfs(Host& host, DevinfoFacts& devinfo);

KernelFacts probe_kernel(Host& host, const DevinfoFacts& devinfo, const RuntimeLibrary& runtime);

}  // namespace ibdetect
