#include "verdict/selection.h"

#include <tuple>

namespace ibdetect {
namespace {

enum class GidRank { ipv4, global_ipv6, link_local, v1_link_local, v1_other, unusable };

GidRank rank_gid(const Gid& gid, const PortFacts& facts) {
  const bool ipv4 = is_ipv4(gid.address);
  const bool link_local = is_link_local(gid.address);
  if (gid.version == RoceVersion::v1)
    return link_local ? GidRank::v1_link_local : GidRank::v1_other;
  // The kernel lists a link-local GID even with IPv6 off, and then cannot route to it.
  if (!ipv4 && facts.ipv6_off && gid.version == RoceVersion::v2) return GidRank::unusable;
  if (link_local) return GidRank::link_local;
  return ipv4 ? GidRank::ipv4 : GidRank::global_ipv6;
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
  return port;
}

RatedPort rate_port(const DeviceFacts& device, const PortFacts& facts) {
  RatedPort rated{&device, &facts, describe_port(facts), true};
  const bool roce = facts.link_layer == LinkLayer::ethernet;
  const auto order = [&](const Gid& gid) {
    return std::tuple(roce ? rank_gid(gid, facts) : GidRank::ipv4, gid.version != RoceVersion::v2,
                      gid.index);
  };
  const auto best =
      std::min_element(facts.gids.begin(), facts.gids.end(),
                       [&](const Gid& a, const Gid& b) { return order(a) < order(b); });
  // InfiniBand routes by LID, so Gloo needs no GID there.
  const bool lacks_gid = best == facts.gids.end() ? roce && facts.gid_table_read
                                                  : std::get<0>(order(*best)) == GidRank::unusable;
  rated.port.usable = gloo_can_drive(device) && facts.state == PortState::active && !lacks_gid;
  if (rated.port.usable && best != facts.gids.end()) {
    rated.port.gid_index = best->index;
    rated.routable = std::get<0>(order(*best)) < GidRank::link_local;
  }
  return rated;
}

}  // namespace

const char* to_string(DeviceKind kind) {
  constexpr std::array names = {"infiniband", "roce", "iwarp", "efa", "usnic", "unknown"};
  return names.at(static_cast<std::size_t>(kind));
}

DeviceKind device_kind(const DeviceFacts& device) {
  constexpr int amazon = 0x1d0f;  // older tools print EFA as InfiniBand
  if (device.vendor == amazon) return DeviceKind::efa;
  switch (device.transport) {
    case Transport::iwarp: return DeviceKind::iwarp;
    case Transport::usnic:
    case Transport::usnic_udp: return DeviceKind::usnic;
    case Transport::unknown: return DeviceKind::unknown;
    case Transport::infiniband: break;
  }
  const auto is_ethernet = [](const PortFacts& port) {
    return port.link_layer == LinkLayer::ethernet;
  };
  const auto& ports = device.ports;
  const bool all_ethernet = !ports.empty() && std::all_of(ports.begin(), ports.end(), is_ethernet);
  return all_ethernet ? DeviceKind::roce : DeviceKind::infiniband;
}

bool gloo_can_drive(const DeviceFacts& device) {
  const DeviceKind kind = device_kind(device);
  return kind == DeviceKind::infiniband || kind == DeviceKind::roce;
}

std::vector<RatedPort> rate_ports(const Machine& machine) {
  std::vector<RatedPort> ports;
  for (const DeviceFacts& device : machine.devinfo.devices) {
    if (!gloo_can_drive(device)) continue;
    for (const PortFacts& facts : device.ports) ports.push_back(rate_port(device, facts));
  }
  // The devices are in natural name order already, so their addresses compare the same way.
  const auto order = [](const RatedPort& rated) {
    return std::tuple(rated.facts->link_layer != LinkLayer::infiniband,
                      -rated.port.rate_gbps.value_or(0), rated.device, rated.port.number);
  };
  std::sort(ports.begin(), ports.end(),
            [&](const RatedPort& a, const RatedPort& b) { return order(a) < order(b); });
  return ports;
}

bool is_asked_for(const RatedPort& rated, const Settings& settings) {
  return settings.device.empty() || settings.device == rated.device->name ||
         settings.device == rated.name();
}

bool is_fast_enough(const RatedPort& rated, const Settings& settings) {
  return rated.port.rate_gbps.value_or(0) >= settings.min_rate;
}

std::optional<Selection> select_port(const Machine& machine, const Settings& settings) {
  const Ending ending = machine.devinfo.ending;
  if (ending != Ending::exited && ending != Ending::signalled) return std::nullopt;
  for (const RatedPort& rated : rate_ports(machine)) {
    if (rated.port.usable && is_asked_for(rated, settings) && is_fast_enough(rated, settings)) {
      return rated.selection();
    }
  }
  return std::nullopt;
}

std::vector<Device> list_devices(const Machine& machine) {
  std::vector<Device> devices;
  for (const DeviceFacts& facts : machine.devinfo.devices) {
    devices.push_back({facts.name, to_string(device_kind(facts)), facts.firmware, {}});
    for (const PortFacts& port : facts.ports)
      devices.back().ports.push_back(rate_port(facts, port).port);
  }
  return devices;
}

}  // namespace ibdetect
