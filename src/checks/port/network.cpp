#include "checks/port/network.h"

namespace ibdetect {
namespace {

struct NetworkTally {
  Network network;
  std::size_t ports = 0;
  double best_rate = 0;
  bool is_live = false;      ///< some port has a link
  bool has_address = false;  ///< some port with a link has one that a router would forward
  bool may_carry_jobs = false;

  [[nodiscard]] bool is_infiniband() const {
    return std::get<LinkLayer>(network) == LinkLayer::infiniband;
  }
  /// A rail that is down or slow counts at the best rate, so that it does not change the choice.
  [[nodiscard]] auto merit() const {
    return std::tuple(may_carry_jobs, is_live, has_address, static_cast<double>(ports) * best_rate,
                      is_infiniband(), ports);
  }
};

/// How the NVSwitch management functions of a board that we do not know would look.
bool looks_like_management(const PortFacts& port) {
  return port.link_layer == LinkLayer::infiniband && port.state == PortState::active &&
         port.mtu.value_or(gloo_mtu) < gloo_mtu && port.rate_gbps.value_or(0) <= management_gbps;
}

/// A card or two that is not cabled, or has no address, is a spare. Many more such ports than the
/// working network has are a fabric that this node has lost.
bool is_lost_fabric(const NetworkTally& idle, const NetworkTally& working) {
  constexpr std::size_t telling_surplus = 3;
  constexpr std::size_t surplus_beyond_a_four_port_card = 6;
  if (idle.has_address || !idle.may_carry_jobs) return false;
  if (idle.is_infiniband() || idle.is_live) return idle.ports >= working.ports + telling_surplus;
  return !working.is_infiniband() && idle.ports >= working.ports + surplus_beyond_a_four_port_card;
}

std::vector<NetworkTally> tally_networks(const std::vector<const RatedPort*>& ports) {
  std::vector<NetworkTally> tallies;
  for (const RatedPort* port : ports) {
    const Network network = network_of(*port);
    const auto known =
        std::ranges::find_if(tallies, [&](const auto& tally) { return tally.network == network; });
    NetworkTally& tally = known == tallies.end() ? tallies.emplace_back() : *known;
    tally.network = network;
    ++tally.ports;
    tally.may_carry_jobs = tally.may_carry_jobs || !looks_like_management(*port->facts);
    if (port->fault == PortFault::down) continue;  // it does not show its rate
    tally.is_live = true;
    tally.best_rate = std::max(tally.best_rate, port->facts->rate_gbps.value_or(0));
    tally.has_address =
        tally.has_address || (port->fault != PortFault::no_gid && port->is_routable());
  }
  return tallies;
}

}  // namespace

Network network_of(const RatedPort& port) {
  const DeviceFacts& device = *port.device;
  // Some drivers name no board, and then the chip is all that tells two models apart.
  if (device.board.empty()) return {port.facts->link_layer, {}, device.vendor, device.part};
  return {port.facts->link_layer, device.board, 0, 0};
}

Network main_network(const std::vector<const RatedPort*>& ports) {
  const std::vector<NetworkTally> tallies = tally_networks(ports);
  const NetworkTally& best = *std::ranges::max_element(
      tallies, [](const NetworkTally& a, const NetworkTally& b) { return a.merit() < b.merit(); });

  const NetworkTally* main = &best;
  for (const NetworkTally& tally : tallies) {
    if (is_lost_fabric(tally, best) && tally.ports > main->ports) main = &tally;
  }
  return main->network;
}

}  // namespace ibdetect
