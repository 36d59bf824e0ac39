#pragma once

#include <vector>

#include "host/host.h"
#include "model/address.h"

// The addresses of this process's network namespace, as its routing tables show them.
namespace ibdetect {

struct OwnAddresses {
  bool is_complete = false;  ///< false if the table is hidden, or longer than a host reads
  std::vector<Address> addresses;
};

OwnAddresses own_ipv4_addresses(Host& host);
OwnAddresses own_ipv6_addresses(Host& host);

}  // namespace ibdetect
