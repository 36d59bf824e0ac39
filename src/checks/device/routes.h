#pragma once

#include <vector>

#include "host/host.h"
#include "model/address.h"

// The routes and addresses of this network namespace. They are read from /proc, because netlink
// would need a socket.
namespace ibdetect {

struct OwnAddresses {
  bool is_complete = false;  ///< false if the table is hidden, or longer than a host reads
  std::vector<Address> addresses;
};

OwnAddresses own_ipv4_addresses(Host& host);
OwnAddresses own_ipv6_addresses(Host& host);

struct Route {
  std::string interface;
  Subnet destination;
  bool has_gateway = false;
};

/// /proc shows only the main table. With further tables, or more routes than we read, a gateway may
/// be out of sight, and then no route is better than a misleading one.
std::vector<Route> read_routes(Host& host);

}  // namespace ibdetect
