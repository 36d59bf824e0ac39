#include "verdict/network.h"

namespace ibdetect {
namespace {

struct NetworkTally {
  Network network;
  std::size_t ports = 0;
  double best_rate = 0;
  bool is_live = false;  ///< some port has a link
  bool is_routable = false;
  bool may_carry_jobs = false;

  [[nodiscard]] bool is_infiniband() const {
    return std::get<LinkLayer>(network) == LinkLayer::infiniband;
  }
  /// A rail that is down or slow counts at the best rate, so that it does not change the choice.
  [[nodiscard]] auto merit() const {
    return std::tuple(may_carry_jobs, is_live, static_cast<double>(ports) * best_rate,
                      is_infiniband(), is_routable, ports);
  }
};

/// How the NVSwitch management functions of a board that we do not know would look.
bool looks_like_management(const PortFacts& port) {
  return port.link_layer == LinkLayer::infiniband && port.state == PortState::active &&
         port.mtu.value_or(gloo_mtu) < gloo_mtu && port.rate_gbps.value_or(0) <= management_gbps;
}

std::vector<NetworkTally> tally_networks(const std::vector<const RatedPort*>& ports) {
  std::vector<NetworkTally> tallies;
  for (const RatedPort* port : ports) {
    const Network network = network_of(*port);
    const auto known = std::find_if(tallies.begin(), tallies.end(),
                                    [&](const auto& tally) { return tally.network == network; });
    NetworkTally& tally = known == tallies.end() ? tallies.emplace_back() : *known;
    tally.network = network;
    ++tally.ports;
    tally.may_carry_jobs = tally.may_carry_jobs || !looks_like_management(*port->facts);
    if (port->fault == PortFault::down) continue;  // it does not show its rate
    tally.is_live = true;
    tally.best_rate = std::max(tally.best_rate, port->facts->rate_gbps.value_or(0));
    tally.is_routable = tally.is_routable || (port->is_usable() && port->is_routable());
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
  const NetworkTally& best = *std::max_element(
      tallies.begin(), tallies.end(),
      [](const NetworkTally& a, const NetworkTally& b) { return a.merit() < b.merit(); });

  // One or two InfiniBand ports with no link are a spare card. Many more are a fabric that is down.
  constexpr std::size_t telling_surplus = 3;
  const NetworkTally* main = &best;
  for (const NetworkTally& tally : tallies) {
    const bool is_lost_fabric =
        !tally.is_live && tally.is_infiniband() && tally.ports >= best.ports + telling_surplus;
    if (is_lost_fabric && tally.ports > main->ports) main = &tally;
  }
  return main->network;
}

}  // namespace ibdetect
