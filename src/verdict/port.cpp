#include "verdict/fixes.h"
#include "verdict/judgement.h"
#include "verdict/selection.h"

namespace ibdetect {
namespace {

using Ports = std::vector<RatedPort>;

constexpr std::uint64_t mebibyte = std::uint64_t{1} << 20;

template <class Predicate>
Ports only(const Ports& ports, Predicate keep) {
  Ports kept;
  for (const RatedPort& rated : ports) {
    if (keep(rated)) kept.push_back(rated);
  }
  return kept;
}

std::string port_names(const Ports& ports) {
  Strings names;
  for (const RatedPort& rated : ports) names.push_back(rated.name());
  std::sort(names.begin(), names.end(), natural_less);
  return name_some(names);
}

std::string interface_of(const RatedPort& rated) {
  return rated.facts->interface.empty() ? "INTERFACE" : shell_word(rated.facts->interface);
}

std::string address_fix(const Platform& platform, const RatedPort& rated) {
  const std::string command = "ip addr add ADDRESS/PREFIX dev " + interface_of(rated);
  if (!in_container(platform)) return as_root(platform, command);
  return "Give the container the adapter's interface, with an address: --network=host in Docker, "
         "hostNetwork: true in Kubernetes.";
}

bool awaits_subnet_manager(const RatedPort& rated) {
  const PortFacts& port = *rated.facts;
  return (port.state == PortState::init || port.state == PortState::armed) &&
         port.link_layer != LinkLayer::ethernet;
}

/// An unused second port is normal, so these are only notes while another port works.
void explain_unusable(const Machine& machine, const Ports& ports, bool is_decisive,
                      Judgement& judgement) {
  const Platform& platform = machine.platform;
  const Ports no_gid = only(ports, [](const RatedPort& rated) {
    return rated.facts->state == PortState::active && !rated.port.usable;
  });
  const Ports waiting = only(ports, awaits_subnet_manager);
  const Ports down = only(ports, [](const RatedPort& rated) {
    return rated.facts->state != PortState::active && rated.facts->state != PortState::unknown &&
           !awaits_subnet_manager(rated);
  });
  if (!no_gid.empty()) {
    judgement.report(is_decisive, Severity::warning, Code::gid_missing,
                     "there is no usable RoCE GID on " + port_names(no_gid),
                     address_fix(platform, no_gid[0]));
  }
  if (!waiting.empty()) {
    judgement.report(
        is_decisive, Severity::warning, Code::no_subnet_manager,
        "the link is up on " + port_names(waiting) + ", but no subnet manager has activated it",
        install_command(platform, Package::subnet_manager) + " && " +
            as_root(platform, "systemctl enable --now opensm") +
            "  # on one node, unless the switch runs one");
  }
  if (!down.empty()) {
    judgement.report(
        is_decisive, Severity::info, Code::port_down, "the link is down on " + port_names(down),
        down[0].facts->link_layer == LinkLayer::ethernet
            ? as_root(platform, "ip link set " + interface_of(down[0]) + " up") +
                  "  # then check the cable"
            : "Check the cable and the switch port; `ibstat` shows the physical state.");
  }
}

void check_minimums(const Ports& usable, const Ports& fast, const Settings& settings,
                    Judgement& judgement) {
  const auto needed = static_cast<std::size_t>(std::max(settings.min_ports, 1));
  if (usable.size() < needed) {
    return judgement.conclude(Status::fail, Code::too_few_ports,
                              count_of(usable.size(), "usable port") + ", and " +
                                  std::to_string(needed) + " are required",
                              "Bring up the other ports, or lower --min-ports.");
  }
  if (fast.size() >= needed) return;
  const Ports unrated = only(usable, [](const RatedPort& rated) { return !rated.port.rate_gbps; });
  if (fast.size() + unrated.size() >= needed) {
    return judgement.conclude_unrecorded("the rate of " + port_names(unrated));
  }
  const Ports slow =
      only(usable, [&](const RatedPort& rated) { return !is_fast_enough(rated, settings); });
  judgement.conclude(
      Status::fail, Code::rate_too_low,
      "the rate is below " + format_decimal(settings.min_rate) + " Gb/s on " + port_names(slow),
      "Check the cable and the switch port's width and speed, or lower --min-rate.");
}

void check_memlock(const Machine& machine, Judgement& judgement) {
  const Memlock& memlock = machine.memlock;
  if (!memlock.known) return judgement.conclude_unrecorded("the locked-memory limit");
  if (!memlock.soft || *memlock.soft >= ample_memlock) return;
  const bool too_low = *memlock.soft < mebibyte;
  const std::string limit = too_low ? std::to_string(*memlock.soft / 1024) + " KiB"
                                    : std::to_string(*memlock.soft / mebibyte) + " MiB";
  judgement.report(
      too_low, Severity::warning, Code::memlock_low,
      "only " + limit + " of memory may be locked, and Gloo locks every buffer in full",
      memlock_fix(machine.platform, memlock));
}

/// Gloo's default is the first name in byte order that libibverbs lists, whatever its state.
void check_default_device(const Machine& machine, const Ports& all, const RatedPort& chosen,
                          Judgement& judgement) {
  std::string first = chosen.device->name;
  for (const DeviceFacts& device : machine.devinfo.devices) first = std::min(first, device.name);
  for (const DroppedDevice& device : machine.kernel.dropped) {
    if (device.node_access == Outcome::denied) first = std::min(first, device.name);
  }
  const auto works = [&](const RatedPort& rated) {
    return rated.device->name == first && rated.port.usable;
  };
  if (std::any_of(all.begin(), all.end(), works)) return;
  judgement.note(Severity::warning, Code::default_device_unusable,
                 "Gloo's default device, " + first + ", is unusable; it must be told to use " +
                     chosen.device->name,
                 "eval \"$(ib-detect env)\"  # or set attr.name in your program");
}

void comment_on_choice(const Machine& machine, const Ports& all, const RatedPort& chosen,
                       Judgement& judgement) {
  check_default_device(machine, all, chosen, judgement);
  if (!chosen.routable) {
    judgement.note(
        Severity::warning, Code::gid_link_local,
        chosen.name() + " has only a link-local or RoCE v1 GID, which cannot cross a router",
        address_fix(machine.platform, chosen));
  }
  constexpr int gloo_mtu = 1024;
  if (chosen.port.mtu.value_or(gloo_mtu) < gloo_mtu) {
    judgement.note(Severity::warning, Code::mtu_low,
                   "the MTU of " + chosen.name() + " is below the 1024 that Gloo always uses",
                   "Raise the MTU of the interface to 1500, or that of the subnet to 1024.");
  }
  if (chosen.port.number == 1) return;
  const Ports first_ports =
      only(all, [](const RatedPort& rated) { return rated.port.usable && rated.port.number == 1; });
  judgement.note(Severity::warning, Code::pytorch_port_unsupported,
                 "PyTorch always uses port 1, so it cannot use " + chosen.name(),
                 first_ports.empty()
                     ? "For PyTorch, connect port 1. Other programs can set attr.port."
                     : "For PyTorch, add --device " + shell_word(first_ports[0].name()));
}

std::string describe_choice(const RatedPort& chosen, std::size_t usable) {
  const auto& gid = chosen.port.gid_index;
  return chosen.name() + " is selected" + (gid ? ", GID index " + std::to_string(*gid) : "") +
         (usable > 1 ? ", of " + count_of(usable, "usable port") : "");
}

}  // namespace

Judgement judge_port(const Facts& /*facts*/, const Machine& machine, const Settings& settings) {
  Judgement judgement;
  const Status device = judge_listed_devices(machine).status;
  if (device != Status::pass) {
    return {device,
            device == Status::fail ? "there is no device to use" : "the devices are not known",
            {}};
  }
  const Ports all = rate_ports(machine);
  const Ports asked =
      only(all, [&](const RatedPort& rated) { return is_asked_for(rated, settings); });
  const Ports usable = only(asked, [](const RatedPort& rated) { return rated.port.usable; });
  const Ports fast =
      only(usable, [&](const RatedPort& rated) { return is_fast_enough(rated, settings); });

  if (all.empty()) {
    judgement.conclude(Status::unknown, Code::devinfo_failed, "ibv_devinfo printed no port",
                       "Run `ibv_devinfo -v` to see where it stops.");
  } else if (asked.empty()) {
    judgement.conclude(Status::fail, Code::device_not_found,
                       "Gloo can drive no device or port named " + settings.device,
                       "Give --device one of: " + port_names(all));
  }
  const Ports unread =
      only(asked, [](const RatedPort& rated) { return rated.facts->state == PortState::unknown; });
  if (usable.empty() && !unread.empty()) {
    judgement.conclude(Status::unknown, Code::port_state_unknown,
                       "the state of " + port_names(unread) + " could not be read",
                       "Run `ibv_devinfo -v` to see what it prints for that port.");
  }
  explain_unusable(machine, asked, usable.empty() && unread.empty(), judgement);
  if (!usable.empty()) check_minimums(usable, fast, settings, judgement);
  check_memlock(machine, judgement);
  if (fast.empty()) return judgement;
  comment_on_choice(machine, all, fast[0], judgement);
  if (judgement.status == Status::pass) judgement.summary = describe_choice(fast[0], usable.size());
  return judgement;
}

}  // namespace ibdetect
