#include "checks/port/port_faults.h"

#include "checks/fixes.h"
#include "checks/port/port.h"

namespace ibdetect {
namespace {

constexpr const char* share_interface_fix =
    "Give the container the adapter's interface, with an address: --network=host in Docker, "
    "hostNetwork: true in Kubernetes.";

std::string interface_of(const RatedPort& port) {
  return port.facts->interface.empty() ? "INTERFACE" : shell_word(port.facts->interface);
}

bool is_omni_path(const DeviceFacts& device) {
  constexpr std::array omni_path_parts = {0x24f0, 0x24f1};
  return std::ranges::contains(omni_path_parts, device.part) || device.driver == "hfi1" ||
         (device.driver.empty() && device.name.starts_with("hfi1_"));
}

bool has_seen_subnet_manager(const Machine& machine) {
  for (const RatedPort& port : rate_ports(machine)) {
    const bool is_managed = port.facts->state == PortState::active || port.facts->has_manager_lid;
    if (!port.is_roce() && is_managed) return true;
  }
  return false;
}

/// It only ever offers to look, because a second subnet manager can take over a working fabric.
std::string subnet_manager_fix(const Machine& machine, const RatedPort& port) {
  if (has_seen_subnet_manager(machine)) {
    return "A subnet manager has reached this node, so do not start another. Check where this "
           "port's cable leads, and ask the fabric's administrator.";
  }
  if (is_omni_path(*port.device))
    return "opainfo  # if the fabric has no manager, its administrator must start opafm on one "
           "node";
  return as_root(machine.platform, "sminfo -C " + shell_word(port.device->name) + " -P " +
                                       std::to_string(port.facts->number)) +
         "  # only if nothing answers, have opensm started on one node";
}

std::string link_fix(const Platform& platform, const RatedPort& port) {
  if (!port.is_roce() || port.facts->interface.empty() || in_container(platform))
    return "Check the cable and the switch port; `ibstat` shows the physical state.";
  return as_root(platform, "ip link set " + interface_of(port) + " up") +
         "  # then check the cable";
}

void explain_fault(const Machine& machine, const Ports& ports, bool is_decisive,
                   Judgement& judgement) {
  const RatedPort& first = *ports[0];
  const std::string names = port_names(ports);
  const auto warn = [&](Code code, const std::string& cause, const std::string& fix) {
    judgement.report(is_decisive, Severity::warning, code, cause, fix);
  };
  switch (first.fault) {
    case PortFault::none:
    case PortFault::state_unknown: return;
    case PortFault::no_gid:
      return warn(code::gid_missing, "there is no usable RoCE GID on " + names,
                  address_fix(machine.platform, first));
    case PortFault::foreign:
      return warn(code::gid_missing,
                  "the interface and addresses of " + names + " are in another network namespace",
                  share_interface_fix);
    case PortFault::mtu_low:
      return warn(code::mtu_low, "the MTU of " + names + " is below the 1024 that Gloo always uses",
                  first.is_roce() ? "Raise the MTU of its interface to 1500 or more, on every node."
                                  : "Ask the fabric's administrator for an MTU of 1024 or more.");
    case PortFault::limited_partition:
      return warn(code::partition_limited,
                  names +
                      " has only limited membership of the partition at index 0, the one that "
                      "Gloo uses, and two limited members cannot talk",
                  "Ask the fabric's administrator to put a full-membership key at index 0.");
    case PortFault::no_subnet_manager:
      return warn(code::no_subnet_manager,
                  "the link is up on " + names + ", but no subnet manager has activated it",
                  subnet_manager_fix(machine, first));
    case PortFault::down:
      // An unused second port is normal.
      return judgement.report(is_decisive, Severity::info, code::port_down,
                              "the link is down on " + names, link_fix(machine.platform, first));
  }
}

}  // namespace

std::string port_names(const Ports& ports) {
  Strings names;
  for (const RankedPort* port : ports) names.push_back(port->name());
  sort_naturally(names);
  return name_some(names);
}

std::string address_fix(const Platform& platform, const RatedPort& port) {
  const std::string command = "ip addr add ADDRESS/PREFIX dev " + interface_of(port);
  if (!in_container(platform)) return as_root(platform, command);
  return share_interface_fix;
}

void explain_port_faults(const Machine& machine, const Ports& ports, bool is_decisive,
                         Judgement& judgement) {
  std::map<PortFault, Ports> by_fault;
  for (const RankedPort* port : ports) by_fault[port->fault].push_back(port);
  for (const auto& entry : by_fault) explain_fault(machine, entry.second, is_decisive, judgement);
}

std::string memlock_fix(const Platform& platform, const Memlock& memlock, std::uint64_t needed) {
  using Launcher = Platform::Launcher;
  if (!memlock.hard) return "ulimit -l unlimited";
  if (*memlock.hard >= needed) return "ulimit -l " + std::to_string(*memlock.hard / 1024);
  switch (platform.launcher) {
    case Launcher::docker:
      return "Start the container with: docker run --ulimit memlock=-1 --cap-add=IPC_LOCK";
    case Launcher::kubernetes:
      return "Add to the container: securityContext: {capabilities: {add: [IPC_LOCK]}}";
    case Launcher::slurm:
      return "Set LimitMEMLOCK=infinity in slurmd.service, and "
             "PropagateResourceLimitsExcept=MEMLOCK "
             "in slurm.conf.";
    case Launcher::systemd: return "Set LimitMEMLOCK=infinity in the service's unit.";
    default:
      // A line for * does not apply to root.
      return std::string("echo '") + (platform.root ? "root" : "*") + " - memlock unlimited' | " +
             as_root(platform, "tee -a /etc/security/limits.conf") + "  # then log in again";
  }
}

}  // namespace ibdetect
