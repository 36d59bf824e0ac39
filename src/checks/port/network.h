#pragma once

#include <string>
#include <tuple>
#include <vector>

#include "checks/port/ports.h"

// A node often has a compute network beside one for storage or management. Ranks on different
// networks hang, so every node must take the same one, also when that one is down.
namespace ibdetect {

/// Ports are on the same network if they share their link layer and their model of board.
using Network = std::tuple<LinkLayer, std::string, int, int>;

Network network_of(const RatedPort& port);
/// The network with the most bandwidth among `ports`, which must not be empty.
Network main_network(const std::vector<const RatedPort*>& ports);

}  // namespace ibdetect
