#include "checks/fixes.h"

#include <array>

namespace ibdetect {
namespace {

struct PackageNames {
  const char* debian;
  const char* redhat;
  const char* suse;
  const char* conda;  ///< null where the system's package is needed
  const char* upstream;
};

constexpr std::array<PackageNames, 5> package_names = {{
    {"libibverbs-dev", "rdma-core-devel", "rdma-core-devel", "rdma-core", "rdma-core's headers"},
    {"ibverbs-utils", "libibverbs-utils", "libibverbs-utils", "rdma-core", "rdma-core's tools"},
    {"ibverbs-providers", "libibverbs", "libibverbs", nullptr, "rdma-core's providers"},
    {"build-essential", "gcc", "gcc", "c-compiler", "gcc or clang"},
    {"libgloo-dev", nullptr, nullptr, nullptr, "Gloo, built with -DUSE_IBVERBS=ON"},

}};

}  // namespace

std::string as_root(const Platform& platform, const std::string& command) {
  return platform.root ? command : "sudo " + command;
}

std::string install_command(const Platform& platform, Package package, bool reinstall) {
  using Family = Platform::Family;
  const PackageNames& names = package_names.at(static_cast<std::size_t>(package));
  const auto with = [&](const char* install, const char* again, const char* name) {
    return std::string(reinstall ? again : install) + " " + name;
  };
  if (platform.conda && names.conda != nullptr) {
    return with("conda install -c conda-forge", "conda install --force-reinstall -c conda-forge",
                names.conda);
  }
  if (platform.family == Family::debian) {
    const std::string library = reinstall && package == Package::verbs_dev ? " libibverbs1" : "";
    return as_root(platform,
                   with("apt-get install", "apt-get install --reinstall", names.debian) + library);
  }
  if (platform.family == Family::redhat && names.redhat != nullptr) {
    return as_root(platform, with("dnf install", "dnf reinstall", names.redhat));
  }
  if (platform.family == Family::suse && names.suse != nullptr) {
    return as_root(platform, with("zypper install", "zypper install --force", names.suse));
  }
  return with("Install", "Reinstall", names.upstream);
}

bool in_container(const Platform& platform) {
  return platform.launcher == Platform::Launcher::docker ||
         platform.launcher == Platform::Launcher::kubernetes;
}

std::string modprobe_fix(const Platform& platform, const std::string& modules) {
  const std::string command =
      std::string("modprobe ") + (modules.contains(' ') ? "-a " : "") + modules;
  return in_container(platform) ? "On the container's host: sudo " + command
                                : as_root(platform, command);
}

std::string device_nodes_fix(const Platform& platform) {
  switch (platform.launcher) {
    case Platform::Launcher::docker:
      return "Start the container with: docker run --device=/dev/infiniband";
    case Platform::Launcher::kubernetes:
      return "Request your cluster's RDMA device plugin in the pod, as in resources.limits: "
             "{rdma/hca: 1}";
    case Platform::Launcher::systemd: return "Set PrivateDevices=no in the service's unit.";
    default:
      return as_root(platform, "udevadm trigger --action=add --subsystem-match=infiniband_verbs") +
             "  # in a container, pass in /dev/infiniband";
  }
}

std::string timeout_text(double seconds) {
  return "did not finish within " + format_decimal(seconds) + " s";
}

}  // namespace ibdetect
