#include "checks/port/selection.h"

#include <tuple>

#include "checks/port/network.h"

namespace ibdetect {
namespace {

using Scope = RankedPort::Scope;
using Bar = RankedPort::Bar;

template <class Predicate>
void keep_gids(RankedPort& port, Predicate keep) {
  const auto drop = [&](const Gid* gid) { return !keep(*gid); };
  std::erase_if(port.gids, drop);
}

void narrow(const Wishes& wishes, RankedPort& port) {
  if (!wishes.names(port.device->name, port.facts->number)) port.scope = Scope::narrowed_out;
  if (!wishes.subnet) return;
  const auto is_inside = [&](const Gid& gid) { return wishes.subnet->holds(gid.address); };
  const std::vector<Gid>& all = port.facts->gids;
  const bool has_one =
      port.is_usable()
          ? std::ranges::any_of(port.gids, [&](const Gid* gid) { return is_inside(*gid); })
          : std::ranges::any_of(all, is_inside);
  if (has_one) {
    keep_gids(port, is_inside);
  } else {
    port.scope = Scope::narrowed_out;
  }
}

/// A pod's neighbours' ports are neither its network nor a loss. They count only to explain a
/// failure: where the user preset one, or where there is no other.
void leave_out_foreign_ports(const Wishes& wishes, std::vector<RankedPort>& ports) {
  const auto is_ours = [](const RankedPort& port) {
    return port.scope == Scope::counts && port.fault != PortFault::foreign;
  };
  if (!std::ranges::any_of(ports, is_ours)) return;
  for (RankedPort& port : ports) {
    if (port.scope == Scope::counts && !is_ours(port) && port.device->name != wishes.device)
      port.scope = Scope::other_network;
  }
}

bool is_agreed_port(const Machine& machine, const RankedPort& port) {
  const auto& agreed = machine.get<PortChoiceFacts>().agreed;
  return agreed && agreed->device == port.device->name && agreed->port == port.facts->number;
}

/// The networks that count are those of the ports that the user picked out, of a preset device and
/// of the port that the ranks agreed on. Without any of these, it is the main one.
void keep_to_networks(const Machine& machine, const Wishes& wishes,
                      std::vector<RankedPort>& ports) {
  std::vector<const RatedPort*> contenders;
  std::vector<Network> picked;
  std::vector<Network> preset;
  for (const RankedPort& port : ports) {
    if (port.scope != Scope::counts) continue;
    contenders.push_back(&port);
    if (wishes.picks_out(port.device->name)) picked.push_back(network_of(port));
    const bool is_preset = port.device->name == wishes.device && port.facts->number == 1;
    if (is_preset || is_agreed_port(machine, port)) preset.push_back(network_of(port));
  }
  if (contenders.empty()) return;
  std::vector<Network> networks = picked;
  networks.insert(networks.end(), preset.begin(), preset.end());
  if (networks.empty()) networks.push_back(main_network(contenders));
  for (RankedPort& port : ports) {
    if (port.scope == Scope::counts && !std::ranges::contains(networks, network_of(port)))
      port.scope = Scope::other_network;
  }
}

/// Takes the user's GID index, and says whether Gloo can run with it on this port.
bool pin_gid(const std::string& wanted, RankedPort& port) {
  const int index = leading_int(wanted).value_or(0);
  if (wanted.find_first_not_of("0123456789") != std::string::npos || !leading_int(wanted))
    return false;
  const PortFacts& facts = *port.facts;
  const bool is_filled =
      std::ranges::any_of(port.gids, [&](const Gid* gid) { return gid->index == index; });
  // On InfiniBand an empty entry works too: Gloo then addresses its peers by LID.
  const bool may_be_empty = !port.is_roce() || !facts.gid_table_read;
  const bool is_in_table = facts.gid_table_size == 0 || index < facts.gid_table_size;
  if (!is_filled && !(may_be_empty && is_in_table)) return false;
  keep_gids(port, [&](const Gid& gid) { return gid.index == index; });
  port.gid_index = index;
  return true;
}

Bar find_bar(const Wishes& wishes, const Settings& settings, RankedPort& port) {
  if (!wishes.device.empty() && port.device->name != wishes.device) return Bar::other_device;
  if (!is_fast_enough(port, settings)) return Bar::too_slow;
  if (wishes.needs_port_one && port.facts->number != 1) return Bar::not_port_one;
  if (!wishes.gid_index.empty() && !pin_gid(wishes.gid_index, port)) return Bar::lacks_gid_index;
  return Bar::none;
}

/// The other ranks have a say too: the port and address that they agreed on come first.
bool take_agreed(const Machine& machine, RankedPort& port) {
  if (!is_agreed_port(machine, port)) return false;
  const std::optional<int> index =
      machine.get<PortChoiceFacts>().agreed.value_or(Selection{}).gid_index;
  std::ranges::stable_partition(port.gids, [&](const Gid* gid) { return gid->index == index; });
  if (!port.gids.empty()) port.gid_index = port.gids[0]->index;
  return port.gid_index == index;
}

const char* fault_text(PortFault fault) {
  switch (fault) {
    case PortFault::state_unknown: return "its state is unknown";
    case PortFault::no_gid: return "it has no usable GID";
    case PortFault::mtu_low: return "its MTU is below 1024";
    case PortFault::limited_partition: return "limited partition member";
    case PortFault::no_subnet_manager: return "no subnet manager";
    case PortFault::down: return "the link is down";
    case PortFault::foreign: return "in another network namespace";
    case PortFault::none: break;
  }
  return "";
}

std::string why_passed_over(const RankedPort& port, const RankedPort& best,
                            const Machine& machine) {
  if (port.scope == Scope::narrowed_out) return "ruled out by your settings";
  if (port.fault == PortFault::foreign) return fault_text(port.fault);
  if (port.scope == Scope::other_network) return "not on the main network";
  if (!port.is_usable()) return fault_text(port.fault);
  switch (port.bar) {
    case Bar::too_slow: return "below --min-rate";
    case Bar::other_device: return "another device is preset";
    case Bar::not_port_one: return "PyTorch uses only port 1";
    case Bar::lacks_gid_index: return "it lacks the preset GID";
    case Bar::none: break;
  }
  if (&port == &best) return {};
  if (machine.get<PortChoiceFacts>().agreed) return "the ranks agreed on another";
  if (port.is_routable() != best.is_routable()) return "it has no routable address";
  if (port.is_roce() != best.is_roce()) return "InfiniBand is preferred";
  return port.facts->rate_gbps < best.facts->rate_gbps ? "slower" : "as good, but later by name";
}

Port describe_port(const PortFacts& facts) {
  constexpr std::array states = {"unknown", "down", "init", "armed", "active"};
  constexpr std::array link_layers = {"unknown", "infiniband", "ethernet"};
  Port port;
  port.number = facts.number;
  port.state = states.at(static_cast<std::size_t>(facts.state));
  port.link_layer = link_layers.at(static_cast<std::size_t>(facts.link_layer));
  port.mtu = facts.mtu;
  port.rate_gbps = facts.rate_gbps;
  port.passed_over = "Gloo cannot drive it";
  return port;
}

bool was_listed(const Machine& machine) {
  const Ending ending = machine.get<DevinfoFacts>().ending;
  return ending == Ending::exited || ending == Ending::signalled;
}

}  // namespace

bool is_fast_enough(const RatedPort& port, const Settings& settings) {
  return port.facts->rate_gbps.value_or(0) >= settings.min_rate;
}

std::vector<RankedPort> rank_ports(const Machine& machine, const Settings& settings) {
  const Wishes wishes(machine, settings);
  std::vector<RankedPort> ports;
  for (RatedPort& rated : rate_ports(machine))
    narrow(wishes, ports.emplace_back(RankedPort{std::move(rated)}));
  leave_out_foreign_ports(wishes, ports);
  keep_to_networks(machine, wishes, ports);
  const PortFacts* agreed = nullptr;
  for (RankedPort& port : ports) {
    if (port.is_usable()) port.gid_index = port.with_best_gid().gid_index;
    port.bar = find_bar(wishes, settings, port);
    if (take_agreed(machine, port)) agreed = port.facts;
  }
  // The devices are in natural name order already, so their addresses compare the same way.
  const auto order = [&](const RankedPort& port) {
    const bool is_agreed = agreed != nullptr && port.facts == agreed;
    return std::tuple(!port.is_eligible(), !is_agreed, !port.is_routable(), port.is_roce(),
                      -port.facts->rate_gbps.value_or(0), port.device, port.facts->number);
  };
  std::ranges::sort(ports,
                    [&](const RankedPort& a, const RankedPort& b) { return order(a) < order(b); });
  return ports;
}

std::optional<Selection> select_port(const Machine& machine, const Settings& settings) {
  if (!was_listed(machine)) return std::nullopt;
  const std::vector<RankedPort> ports = rank_ports(machine, settings);
  if (ports.empty() || !ports[0].is_eligible()) return std::nullopt;
  return ports[0].selection();
}

std::string describe_lost_ports(const Machine& machine, const Settings& settings) {
  std::map<PortFault, Strings> lost;
  for (const RankedPort& port : rank_ports(machine, settings)) {
    if (port.scope == Scope::counts && !port.is_usable()) lost[port.fault].push_back(port.name());
  }
  Strings clauses;
  for (auto& [fault, names] : lost) {
    sort_naturally(names);
    clauses.push_back(join(names, ", ") + " (" + fault_text(fault) + ")");
  }
  return join(clauses, "; ");
}

std::vector<Endpoint> endpoints_of(const Machine& machine, const Settings& settings) {
  constexpr int subnet_prefix_bits = 64;
  std::vector<Endpoint> endpoints;
  if (!was_listed(machine)) return endpoints;
  for (const RankedPort& port : rank_ports(machine, settings)) {
    if (!port.is_eligible()) break;
    Endpoint endpoint;
    endpoint.place = port.selection();
    endpoint.link_layer = port.facts->link_layer;
    endpoint.partition = port.facts->partition;
    endpoint.rate_gbps = port.facts->rate_gbps;
    if (port.gids.empty()) endpoints.push_back(endpoint);
    // On InfiniBand, further GIDs are other names for the same place.
    const std::size_t offered = std::min(port.gids.size(), port.is_roce() ? most_gids_offered : 1);
    for (std::size_t at = 0; at < offered; ++at) {
      const Gid& gid = *port.gids[at];
      endpoint.place.gid_index = gid.index;
      endpoint.version = gid.version;
      endpoint.address = gid.address;
      endpoint.subnet = port.is_roce() ? gid.subnet : subnet_of(gid.address, subnet_prefix_bits);
      endpoint.has_gateway = gid.has_gateway;
      endpoints.push_back(endpoint);
    }
  }
  return endpoints;
}

std::vector<Device> list_devices(const Machine& machine, const Settings& settings) {
  const std::vector<RankedPort> ranking = rank_ports(machine, settings);
  std::vector<Device> devices;
  for (const DeviceFacts& facts : machine.get<DevinfoFacts>().devices) {
    Device& device = devices.emplace_back();
    device = {facts.name, to_string(device_kind(facts)), facts.firmware, {}};
    for (const PortFacts& port : facts.ports) device.ports.push_back(describe_port(port));
  }
  for (const RankedPort& ranked : ranking) {
    const auto device =
        static_cast<std::size_t>(ranked.device - machine.get<DevinfoFacts>().devices.data());
    const auto number = static_cast<std::size_t>(ranked.facts - ranked.device->ports.data());
    Port& port = devices[device].ports[number];
    port.usable = ranked.is_usable();
    if (port.usable) port.gid_index = ranked.gid_index;
    if (!ranked.gids.empty()) port.address = format_address(ranked.gids[0]->address);
    port.passed_over = why_passed_over(ranked, ranking[0], machine);
  }
  return devices;
}

}  // namespace ibdetect
