#pragma once

#include <string>

#include "model/facts.h"

// Advice that depends on the distribution, or on what launched us.
namespace ibdetect {

enum class Package { verbs_dev, devinfo, providers, compiler, gloo };

inline constexpr const char* unsupported_transport_fix =
    "Use Gloo over TCP there, or a library made for that device (NCCL or libfabric for EFA).";

/// Gloo locks every buffer in full, and a large model's gradients need about this much.
inline constexpr std::uint64_t ample_memlock = std::uint64_t{1} << 30;

std::string as_root(const Platform& platform, const std::string& command);
std::string install_command(const Platform& platform, Package package, bool reinstall = false);
bool in_container(const Platform& platform);
/// Loads a kernel module, which a container cannot do for itself.
std::string modprobe_fix(const Platform& platform, const std::string& modules);
std::string device_nodes_fix(const Platform& platform);
/// For a device that shows in only one network namespace, which is not ours.
inline constexpr const char* namespace_fix =
    "rdma system show  # in exclusive mode, the host must give the device to this network "
    "namespace";
std::string timeout_text(double seconds);

}  // namespace ibdetect
