#include "checks/fixes.h"
#include "checks/port/port.h"
#include "checks/port/port_faults.h"

namespace ibdetect {
namespace {

bool is_usable(const RankedPort& port) { return port.is_usable(); }
bool has_unknown_state(const RankedPort& port) { return port.fault == PortFault::state_unknown; }

void report_unknown_state(const Ports& unread, Judgement& judgement) {
  judgement.conclude(Status::unknown, code::port_state_unknown,
                     "the state of " + port_names(unread) + " could not be read",
                     "Run `ibv_devinfo -v` to see what it prints for that port.");
}

void report_no_match(const Wishes& wishes, const Ports& all, bool preset_is_at_fault,
                     Judgement& judgement) {
  const std::string choices = "The ports are " + port_names(all) + ".";
  if (!preset_is_at_fault) {
    return judgement.conclude(Status::fail, code::device_not_found,
                              "no port that Gloo can drive matches " + wishes.narrowed_by,
                              "Correct or remove that setting. " + choices);
  }
  judgement.conclude(Status::fail, code::device_not_found,
                     wishes.device_source + " is " + wishes.device +
                         ", which is no device that Gloo can drive" +
                         (wishes.narrowed_by.empty() ? "" : " under " + wishes.narrowed_by),
                     "unset " + wishes.device_source + "  # " + choices);
}

/// Says why none of the usable ports can be chosen, for the reasons that are not minimums.
void explain_bars(const Wishes& wishes, const Ports& usable, Judgement& judgement) {
  const auto barred_by = [&](RankedPort::Bar bar) {
    return only(usable, [&](const RankedPort& port) { return port.bar == bar; });
  };
  if (const Ports ports = barred_by(RankedPort::Bar::lacks_gid_index); !ports.empty()) {
    judgement.conclude(Status::fail, code::gid_missing,
                       variable::gid_index + (" is " + wishes.gid_index) +
                           ", which is no usable GID on " + port_names(ports),
                       "unset " + std::string(variable::gid_index));
  } else if (const Ports later = barred_by(RankedPort::Bar::not_port_one); !later.empty()) {
    judgement.conclude(Status::fail, code::pytorch_port_unsupported,
                       "PyTorch always uses port 1, so it cannot use " + port_names(later),
                       "Connect port 1, or choose an adapter whose port 1 works.");
  }
}

void check_minimums(const Ports& counted, const Settings& settings, Judgement& judgement) {
  const auto needed = static_cast<std::size_t>(std::max(settings.min_ports, 1));
  const Ports usable = only(counted, is_usable);
  const Ports unread = only(counted, has_unknown_state);
  if (usable.size() + unread.size() < needed) {
    return judgement.conclude(Status::fail, code::too_few_ports,
                              count_of(usable.size(), "usable port") + ", and " +
                                  std::to_string(needed) + " are required",
                              "Bring up the other ports of this network, or lower --min-ports.");
  }
  if (usable.size() < needed) return report_unknown_state(unread, judgement);

  const Ports slow =
      only(usable, [&](const RankedPort& port) { return !is_fast_enough(port, settings); });
  const std::size_t fast = usable.size() - slow.size();
  const auto could_be_chosen = [](const RankedPort* port) {
    return port->bar != RankedPort::Bar::too_slow && port->bar != RankedPort::Bar::other_device;
  };
  if (slow.empty() || (fast >= needed && std::ranges::any_of(usable, could_be_chosen))) return;
  const Ports unrated = only(slow, [](const RankedPort& port) { return !port.facts->rate_gbps; });
  if (!unrated.empty() && fast + unrated.size() >= needed)
    return judgement.conclude_unrecorded("the rate of " + port_names(unrated));
  judgement.conclude(
      Status::fail, code::rate_too_low,
      "the rate is below " + format_decimal(settings.min_rate) + " Gb/s on " + port_names(slow),
      "Check the cable and the switch port's width and speed, or lower --min-rate.");
}

void check_memlock(const Machine& machine, const Settings& settings, Judgement& judgement) {
  const auto& memlock = machine.get<Memlock>();
  if (!memlock.known) return judgement.conclude_unrecorded("the locked-memory limit");
  const std::uint64_t needed = settings.min_memlock.value_or(ample_memlock);
  if (!memlock.soft || *memlock.soft >= needed) return;
  judgement.conclude(Status::fail, code::memlock_low,
                     "only " + format_size(*memlock.soft) +
                         " of memory may be locked, and Gloo locks every buffer in full; " +
                         "--min-memlock asks for " + format_size(needed),
                     memlock_fix(machine.platform, memlock, needed));
}

/// Gloo's default is the first name in byte order that libibverbs lists, whatever its state.
void check_default_device(const Machine& machine, const Ports& all, const RankedPort& chosen,
                          Judgement& judgement) {
  std::string first = chosen.device->name;
  for (const DeviceFacts& device : machine.get<DevinfoFacts>().devices)
    first = std::min(first, device.name);
  for (const DroppedDevice& device : machine.get<KernelFacts>().dropped) {
    if (device.node_access == Outcome::denied) first = std::min(first, device.name);
  }
  const auto serves = [&](const RankedPort* port) {
    return port->device->name == first && port->is_usable() &&
           port->scope != RankedPort::Scope::other_network;
  };
  if (std::ranges::any_of(all, serves)) return;
  judgement.note(Severity::warning, code::default_device_unusable,
                 "Gloo's default device, " + first + ", will not do; it must be told to use " +
                     chosen.device->name,
                 "ib-detect run -- COMMAND  # or set attr.name in your program");
}

void comment_on_choice(const Machine& machine, const Ports& all, Judgement& judgement) {
  const RankedPort& chosen = *all[0];

  if (!chosen.is_routable() && !machine.get<PortChoiceFacts>().agreed) {
    judgement.note(Severity::warning, code::gid_link_local,
                   "the GID chosen on " + chosen.name() +
                       " is link-local or RoCE v1, which cannot cross a router",
                   users_own(machine.environment, variable::gid_index).empty()
                       ? address_fix(machine.platform, chosen)
                       : "unset " + std::string(variable::gid_index));
  }
  if (chosen.facts->number == 1) return;
  const Ports first_ports = only(all, [](const RankedPort& port) {
    return port.is_usable() && port.facts->number == 1 &&
           port.scope != RankedPort::Scope::other_network;
  });
  judgement.note(Severity::warning, code::pytorch_port_unsupported,
                 "PyTorch always uses port 1, so it cannot use " + chosen.name(),
                 first_ports.empty()
                     ? "For PyTorch, connect port 1. Other programs can set attr.port."
                     : "For PyTorch, add --device " + shell_word(first_ports[0]->name()));
}

std::string describe_choice(const RankedPort& chosen, std::size_t usable) {
  const auto& gid = chosen.gid_index;
  return chosen.name() + " is selected" + (gid ? ", GID index " + std::to_string(*gid) : "") +
         (usable > 1 ? ", of " + count_of(usable, "usable port") : "");
}

void judge_ranking(const Machine& machine, const Settings& settings, const Ports& all,
                   Judgement& judgement) {
  const Wishes wishes(machine, settings);
  const Ports counted =
      only(all, [](const RankedPort& port) { return port.scope == RankedPort::Scope::counts; });
  const Ports wanted = only(
      counted, [](const RankedPort& port) { return port.bar != RankedPort::Bar::other_device; });
  if (wanted.empty()) return report_no_match(wishes, all, !counted.empty(), judgement);

  const Ports usable = only(wanted, is_usable);
  const Ports unread = only(wanted, has_unknown_state);
  if (usable.empty() && !unread.empty()) report_unknown_state(unread, judgement);
  explain_port_faults(machine, usable.empty() ? wanted : counted, usable.empty() && unread.empty(),
                      judgement);
  if (usable.empty()) return;
  if (!all[0]->is_eligible()) explain_bars(wishes, usable, judgement);
  check_minimums(counted, settings, judgement);
}

}  // namespace

Judgement judge_port(const Facts& /*facts*/, const Machine& machine, const Settings& settings) {
  const Status device = judge_listed_devices(machine).status;
  if (device == Status::fail) return {device, "there is no device to use", {}};
  if (device != Status::pass) return {device, "the devices are not known", {}};

  Judgement judgement;
  const std::vector<RankedPort> ranking = rank_ports(machine, settings);
  Ports all;
  for (const RankedPort& port : ranking) all.push_back(&port);
  if (all.empty()) {
    judgement.conclude(Status::unknown, code::devinfo_failed, "ibv_devinfo printed no port",
                       "Run `ibv_devinfo -v` to see where it stops.");
  } else {
    judge_ranking(machine, settings, all, judgement);
  }
  check_memlock(machine, settings, judgement);
  if (all.empty() || !all[0]->is_eligible()) return judgement;

  // `env` and `run` name the device, so Gloo's default does not concern them.
  if (!settings.starts_jobs()) check_default_device(machine, all, *all[0], judgement);
  comment_on_choice(machine, all, judgement);
  const Ports usable = only(all, [](const RankedPort& port) {
    return port.is_usable() && port.scope == RankedPort::Scope::counts;
  });
  if (judgement.status == Status::pass) judgement.summary = describe_choice(*all[0], usable.size());
  return judgement;
}

}  // namespace ibdetect
