#include "checks/port/ports.h"

namespace ibdetect {
namespace {

enum class GidRank { ipv4, global_ipv6, tunnel, link_local, v1_link_local, v1_other, unusable };

GidRank rank_gid(const Gid& gid, const PortFacts& facts) {
  if (facts.link_layer != LinkLayer::ethernet) return GidRank::ipv4;
  const bool ipv4 = is_ipv4(gid.address);
  const bool link_local = is_link_local(gid.address);
  if (gid.version == RoceVersion::v1)
    return link_local ? GidRank::v1_link_local : GidRank::v1_other;
  // The kernel lists a link-local GID even with IPv6 off, and then cannot route to it.
  if (!ipv4 && facts.ipv6_off && gid.version == RoceVersion::v2) return GidRank::unusable;
  if (link_local) return GidRank::link_local;
  if (gid.is_on_tunnel) return GidRank::tunnel;
  return ipv4 ? GidRank::ipv4 : GidRank::global_ipv6;
}

std::vector<const Gid*> usable_gids(const PortFacts& facts) {
  // A table can hold hundreds, so each is ranked once and the order is one number.
  std::vector<std::pair<int, const Gid*>> ranked;
  ranked.reserve(facts.gids.size());
  for (const Gid& gid : facts.gids) {
    const GidRank rank = rank_gid(gid, facts);
    const int kind = 2 * static_cast<int>(rank) + (gid.version == RoceVersion::v2 ? 0 : 1);
    if (rank != GidRank::unusable)
      ranked.emplace_back(kind * most_gids_on_a_port + gid.index, &gid);
  }
  std::ranges::stable_sort(ranked, [](const auto& a, const auto& b) { return a.first < b.first; });
  std::vector<const Gid*> gids;
  gids.reserve(ranked.size());
  for (const auto& entry : ranked) gids.push_back(entry.second);
  return gids;
}

PortFault find_fault(const PortFacts& facts, bool has_usable_gid) {
  const bool roce = facts.link_layer == LinkLayer::ethernet;
  if (facts.is_foreign) return PortFault::foreign;
  switch (facts.state) {
    case PortState::unknown: return PortFault::state_unknown;
    case PortState::down: return PortFault::down;
    case PortState::init:
    case PortState::armed: return roce ? PortFault::down : PortFault::no_subnet_manager;
    case PortState::active: break;
  }
  // InfiniBand routes by LID, so Gloo needs no GID there.
  if (roce && !has_usable_gid && (facts.gid_table_read || !facts.gids.empty()))
    return PortFault::no_gid;
  if (facts.mtu.value_or(gloo_mtu) < gloo_mtu) return PortFault::mtu_low;
  constexpr int full_member = 0x8000;
  if ((facts.partition.value_or(full_member) & full_member) == 0)
    return PortFault::limited_partition;
  return PortFault::none;
}

}  // namespace

bool RatedPort::is_routable() const {
  return gids.empty() || rank_gid(*gids[0], *facts) < GidRank::link_local;
}

RatedPort rate_port(const DeviceFacts& device, const PortFacts& facts) {
  std::vector<const Gid*> gids = usable_gids(facts);
  const PortFault fault = find_fault(facts, !gids.empty());
  return {&device, &facts, fault, std::move(gids)};
}

std::vector<RatedPort> rate_ports(const Machine& machine) {
  std::vector<RatedPort> ports;
  for (const DeviceFacts& device : machine.get<DevinfoFacts>().devices) {
    if (!gloo_can_drive(device)) continue;
    for (const PortFacts& facts : device.ports) ports.push_back(rate_port(device, facts));
  }
  return ports;
}

}  // namespace ibdetect
