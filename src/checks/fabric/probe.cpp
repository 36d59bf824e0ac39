// Which network each RoCE address is on.
#include "checks/device/kernel.h"
#include "checks/device/routes.h"
#include "checks/fabric/fabric.h"
#include "checks/survey.h"
#include "checks/traffic/traffic.h"

namespace ibdetect {
namespace {

/// Whether the route is merely the subnet of one of the port's own addresses, or stays on the link.
bool is_own_subnet(const Route& route, const PortFacts& port) {
  constexpr Subnet multicast{{0xff}, 8};
  const Address& base = route.destination.base;
  const auto is_inside = [&](const Gid& gid) { return route.destination.holds(gid.address); };
  return is_link_local(base) || multicast.holds(base) || std::ranges::any_of(port.gids, is_inside);
}

void place_gid(const std::vector<Route>& routes, const std::string& interface,
               const PortFacts& port, Gid& gid) {
  for (const Route& route : routes) {
    if (route.interface != interface || is_ipv4(route.destination.base) != is_ipv4(gid.address))
      continue;
    // A route needs no gateway to lead further: the switch may answer for other subnets.
    if (route.has_gateway || !is_own_subnet(route, port)) gid.has_gateway = true;
    if (route.has_gateway || !route.destination.holds(gid.address)) continue;
    if (gid.subnet && gid.subnet->bits != route.destination.bits) gid.has_gateway = true;
    if (!gid.subnet || route.destination.bits > gid.subnet->bits) gid.subnet = route.destination;
  }
}

// This is only one node's share. The command line meets the other ranks; see fabric/meeting.h.
void probe_fabric(Survey& survey) {
  survey.probe(Check::port);
  Machine* machine = survey.machine();
  if (machine == nullptr) return;
  if (!survey.settings.peers.empty()) find_traffic_program(survey, machine->edit<TrafficFacts>());
  std::optional<std::vector<Route>> routes;
  for (DeviceFacts& device : machine->edit<DevinfoFacts>().devices) {
    for (PortFacts& port : device.ports) {
      if (port.link_layer != LinkLayer::ethernet || port.state != PortState::active) continue;
      if (!routes) routes = read_routes(survey.host);
      const std::string interfaces = port_dir(device.name, port.number) + "/gid_attrs/ndevs/";
      for (std::size_t at = 0; at < std::min(port.gids.size(), most_gids_offered); ++at) {
        Gid& gid = port.gids[at];
        place_gid(*routes, survey.host.value(interfaces + std::to_string(gid.index)), port, gid);
      }
    }
  }
}

void describe_fabric(const Facts& facts, const Settings& /*settings*/, Report& report) {
  if (const auto& fabric = facts.get<std::optional<FabricFacts>>())
    report.nodes_at_fault = fabric->nodes_at_fault;
}

}  // namespace

constinit const CheckInfo fabric_check = {
    .passes_when = "every rank has chosen the same network, and RDMA writes have crossed it",
    .needs = Check::port,
    .looks_at_ports = true,
    .guards_jobs = true,
    .is_component = false,
    .is_implied = [](const Settings& settings) { return !settings.peers.empty(); },
    .probe = probe_fabric,
    .judge = judge_fabric,
    .describe = describe_fabric,
};

}  // namespace ibdetect
