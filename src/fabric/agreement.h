#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/endpoint.h"

// Which networks the nodes of a launch have in common. Everything here is pure.
namespace ibdetect::fabric {

/// The ranks that share one test: those on one machine that have the same endpoints.
struct Node {
  std::string name;
  std::string machine;              ///< the same for containers on one running kernel
  std::vector<Endpoint> endpoints;  ///< the best first; never empty
};

using Nodes = std::vector<Node>;
/// Positions in Nodes, in ascending order.
using NodeSet = std::vector<std::size_t>;
/// For each node, the position of the endpoint that it uses.
using Network = std::vector<std::size_t>;

/// False where no cabling or routing could join the two. What is not known does not part them.
bool compatible(const Endpoint& one, const Endpoint& other);

/// The networks on which every node has a compatible endpoint, the most promising first.
std::vector<Network> rank_networks(const Nodes& nodes);

/// The nodes to blame when there is no such network: those that lack what most nodes have.
NodeSet outsiders(const Nodes& nodes);

/// An address that one node uses on this network, and that another machine has too.
struct Clash {
  Address address{};
  NodeSet nodes;
};
std::vector<Clash> clashes(const Nodes& nodes, const Network& network);

/// The same network with the `moved` nodes on their next port that could belong to it. Addresses
/// do not show swapped cables on InfiniBand, where separate fabrics share the default prefix.
Network on_next_ports(const Nodes& nodes, Network network, const NodeSet& moved);

/// "IPv4 over RoCE v2", "InfiniBand partition 0x8001"
std::string describe_kind(const Endpoint& endpoint);
/// "IPv4 over RoCE v2 (192.0.2.0/24, on mlx5_0:1)"
std::string describe(const Nodes& nodes, const Network& network);

}  // namespace ibdetect::fabric
