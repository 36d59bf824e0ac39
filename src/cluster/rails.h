#pragma once

#include "cluster/network.h"

namespace ibdetect {

/// The ports that are down, swapped or in another partition, beside the ports of the same name on
/// the other nodes.
std::vector<NetworkFault> find_rail_faults(const NetworkNodes& nodes);

/// "mlx5_0:1"
std::string port_of(const Endpoint& endpoint);
/// True for a link-local RoCE address, which a port has even when nobody has set it up.
bool is_unaddressed(const Endpoint& endpoint);
/// The node's offered endpoints, and then its spare ones.
std::vector<const Endpoint*> every_endpoint(const NetworkNode& node);

}  // namespace ibdetect
