// Which network each RoCE address is on. It reads /proc, because netlink would need a socket.
#include "probe/jobs/routes.h"

#include "probe/jobs/traffic.h"
#include "probe/kernel.h"
#include "probe/survey.h"

namespace ibdetect {
namespace {

struct Route {
  std::string interface;
  Subnet destination;
  bool has_gateway = false;
};

bool was_cut_short(const std::string& table) {
  constexpr std::size_t nearly_all_that_is_read = 65000;
  return table.size() > nearly_all_that_is_read;
}

std::uint64_t hex_value(const std::string& digits) {
  return leading_number("0x" + digits).value_or(0);
}

bool has_gateway_flag(const std::string& flags) { return (hex_value(flags) & 0x2U) != 0; }

/// Its columns are interface, destination, gateway, flags, three counters and mask. The addresses
/// are numbers in the machine's own byte order.
void read_ipv4_routes(Host& host, std::vector<Route>& routes) {
  const bool is_big_endian = has(Strings{"s390x", "ppc64", "ppc"}, host.system("arch"));
  for (const std::string& line : split(host.value("/proc/net/route"), "\n")) {
    const Strings cells = split(line, " \t");
    if (cells.size() < 8 || cells[1].size() != 8) continue;
    Address base{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};
    for (std::size_t at = 0; at < 4; ++at) {
      const std::string digits = cells[1].substr(2 * (is_big_endian ? at : 3 - at), 2);
      base.at(12 + at) = static_cast<std::uint8_t>(hex_value(digits));
    }
    const int bits = 96 + __builtin_popcount(static_cast<std::uint32_t>(hex_value(cells[7])));
    routes.push_back({cells[0], subnet_of(base, bits), has_gateway_flag(cells[3])});
  }
}

enum class RouteKind { outward, own_address };

/// Its first columns are the destination and its length, and its last are flags and interface.
void read_ipv6_routes(Host& host, RouteKind kind, std::vector<Route>& routes) {
  constexpr std::uint64_t own_address_flag = 0x80000000;
  for (const std::string& line : split(host.value("/proc/net/ipv6_route"), "\n")) {
    const Strings cells = split(line, " \t");
    if (cells.size() != 10 || cells[0].size() != 32) continue;
    if (((hex_value(cells[8]) & own_address_flag) != 0) != (kind == RouteKind::own_address))
      continue;
    Address base{};
    for (std::size_t at = 0; at < base.size(); ++at)
      base.at(at) = static_cast<std::uint8_t>(hex_value(cells[0].substr(2 * at, 2)));
    const auto bits = static_cast<int>(std::min<std::uint64_t>(hex_value(cells[1]), 128));
    routes.push_back({cells[9], subnet_of(base, bits), has_gateway_flag(cells[8])});
  }
}

/// /proc shows only the main table. With further tables, or more routes than we read, a gateway may
/// be out of sight, and then no route is better than a misleading one.
std::vector<Route> read_routes(Host& host) {
  std::vector<Route> routes;
  if (!host.lines("/proc/net/fib_triestat", {"Id"}).empty()) return routes;
  for (const char* table : {"/proc/net/route", "/proc/net/ipv6_route"}) {
    if (was_cut_short(host.value(table))) return routes;
  }
  read_ipv4_routes(host, routes);
  read_ipv6_routes(host, RouteKind::outward, routes);
  return routes;
}

/// Whether the route is merely the subnet of one of the port's own addresses, or stays on the link.
bool is_own_subnet(const Route& route, const PortFacts& port) {
  constexpr Subnet multicast{{0xff}, 8};
  const Address& base = route.destination.base;
  const auto is_inside = [&](const Gid& gid) { return route.destination.holds(gid.address); };
  return is_link_local(base) || multicast.holds(base) || any_passes(port.gids, is_inside);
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

}  // namespace

// An address stands on one line of this table, and the kinds of its routes on the next ones.
OwnAddresses own_ipv4_addresses(Host& host) {
  const Answer table = host.ask(Query::text, "/proc/net/fib_trie");
  OwnAddresses own{table.ok() && !was_cut_short(table.text), {}};
  std::optional<Address> last;
  for (const std::string& line : split(table.text, "\n")) {
    if (contains(line, "|--")) last = parse_address(trim(after(line, "|--")));
    if (last && contains(line, " host LOCAL")) own.addresses.push_back(*last);
  }
  return own;
}

OwnAddresses own_ipv6_addresses(Host& host) {
  const Answer table = host.ask(Query::text, "/proc/net/ipv6_route");
  OwnAddresses own{table.ok() && !was_cut_short(table.text), {}};
  std::vector<Route> routes;
  read_ipv6_routes(host, RouteKind::own_address, routes);
  for (const Route& route : routes) own.addresses.push_back(route.destination.base);
  return own;
}

// This is only one node's share. The command line meets the other ranks; see fabric/meeting.h.
void probe_fabric(Survey& survey) {
  survey.probe(Check::port);
  Machine* machine = survey.machine();
  if (machine == nullptr) return;
  if (!survey.settings.peers.empty()) find_traffic_program(survey, machine->traffic);
  std::optional<std::vector<Route>> routes;
  for (DeviceFacts& device : machine->devinfo.devices) {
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

}  // namespace ibdetect
