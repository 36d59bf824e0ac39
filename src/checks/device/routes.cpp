#include "checks/device/routes.h"

#include "toolchain/elf.h"

#include <bit>

namespace ibdetect {
namespace {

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
  const bool is_in_order = is_big_endian(host.system("arch"));
  for (const std::string& line : split(host.value("/proc/net/route"), "\n")) {
    const Strings cells = split(line, " \t");
    if (cells.size() < 8 || cells[1].size() != 8) continue;
    Address base{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};
    for (std::size_t at = 0; at < 4; ++at) {
      const std::string digits = cells[1].substr(2 * (is_in_order ? at : 3 - at), 2);
      base.at(12 + at) = static_cast<std::uint8_t>(hex_value(digits));
    }
    const int bits = 96 + std::popcount(static_cast<std::uint32_t>(hex_value(cells[7])));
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

}  // namespace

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

// An address stands on one line of this table, and the kinds of its routes on the next ones.
OwnAddresses own_ipv4_addresses(Host& host) {
  const Answer table = host.ask(Query::text, "/proc/net/fib_trie");
  OwnAddresses own{table.ok() && !was_cut_short(table.text), {}};
  std::optional<Address> last;
  for (const std::string& line : split(table.text, "\n")) {
    if (line.contains("|--")) last = parse_address(trim(after(line, "|--")));
    if (last && line.contains(" host LOCAL")) own.addresses.push_back(*last);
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

}  // namespace ibdetect
