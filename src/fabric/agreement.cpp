#include "fabric/agreement.h"

#include <limits>
#include <map>
#include <numeric>
#include <set>
#include <sstream>
#include <tuple>

#include "support/text.h"

namespace ibdetect::fabric {
namespace {

constexpr int partition_bits = 0x7fff;  // the top bit is membership, not identity

enum class Reach : std::uint8_t { direct, routed, unlikely };

template <class Value>
bool known_to_differ(Value one, Value other) {
  return one != other && one != Value::unknown && other != Value::unknown;
}

/// InfiniBand's default prefix looks link-local, but there it spans the whole fabric.
bool only_on_link(const Endpoint& endpoint) {
  return endpoint.link_layer != LinkLayer::infiniband && endpoint.address &&
         is_link_local(*endpoint.address);
}

Reach reach(const Endpoint& one, const Endpoint& other) {
  if (!one.address || !other.address || !one.subnet || !other.subnet) return Reach::routed;
  if (one.subnet->holds(*other.address) && other.subnet->holds(*one.address)) return Reach::direct;
  const bool routable = one.has_gateway && other.has_gateway && one.version != RoceVersion::v1;
  return routable ? Reach::routed : Reach::unlikely;
}

std::string port_name(const Endpoint& endpoint) {
  return endpoint.place.device + ":" + std::to_string(endpoint.place.port);
}

bool same_port_name(const Endpoint& one, const Endpoint& other) {
  return one.place.device == other.place.device && one.place.port == other.place.port;
}

/// How many leading bytes two addresses share. Routed rails are numbered from a common block.
std::ptrdiff_t shared_bytes(const Endpoint& one, const Endpoint& other) {
  if (!one.address || !other.address || one.link_layer == LinkLayer::infiniband) return 0;
  const Address& address = *one.address;
  return std::mismatch(address.begin(), address.end(), other.address->begin()).first -
         address.begin();
}

/// The endpoint of `node` that most probably lies on the same network as `anchor`.
std::optional<std::size_t> closest(const Node& node, const Endpoint& anchor) {
  const auto distance = [&](const Endpoint& endpoint) {
    const Reach how = reach(anchor, endpoint);
    return std::tuple(how, !same_port_name(anchor, endpoint),
                      how == Reach::direct ? 0 : -shared_bytes(anchor, endpoint));
  };
  std::optional<std::size_t> best;
  for (std::size_t i = 0; i < node.endpoints.size(); ++i) {
    if (!compatible(anchor, node.endpoints[i])) continue;
    if (!best || distance(node.endpoints[i]) < distance(node.endpoints[*best])) best = i;
  }
  return best;
}

/// Smaller is better.
auto demerit(const Nodes& nodes, const Network& network) {
  const Endpoint& anchor = nodes[0].endpoints[network[0]];
  Reach worst = Reach::direct;
  double slowest = std::numeric_limits<double>::max();
  bool names_differ = false;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const Endpoint& endpoint = nodes[i].endpoints[network[i]];
    if (i > 0) worst = std::max(worst, reach(anchor, endpoint));
    slowest = std::min(slowest, endpoint.rate_gbps.value_or(0));
    names_differ = names_differ || !same_port_name(anchor, endpoint);
  }
  return std::tuple(worst == Reach::unlikely, only_on_link(anchor), -slowest, worst, names_differ,
                    std::accumulate(network.begin(), network.end(), std::size_t{0}));
}

NodeSet lacking(const Nodes& nodes, const Endpoint& kind) {
  NodeSet result;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (!closest(nodes[i], kind)) result.push_back(i);
  }
  return result;
}

}  // namespace

bool compatible(const Endpoint& one, const Endpoint& other) {
  if (known_to_differ(one.link_layer, other.link_layer)) return false;
  if (one.partition && other.partition &&
      ((*one.partition ^ *other.partition) & partition_bits) != 0) {
    return false;
  }
  if (one.link_layer == LinkLayer::infiniband || other.link_layer == LinkLayer::infiniband) {
    return true;
  }
  if (known_to_differ(one.version, other.version)) return false;
  return !one.address || !other.address ||
         (is_ipv4(*one.address) == is_ipv4(*other.address) &&
          only_on_link(one) == only_on_link(other));
}

std::vector<Network> rank_networks(const Nodes& nodes) {
  // Every network includes the first node, so each of its endpoints stands for one.
  std::vector<Network> networks;
  for (std::size_t first = 0; first < nodes[0].endpoints.size(); ++first) {
    Network network = {first};
    while (network.size() < nodes.size()) {
      const auto match = closest(nodes[network.size()], nodes[0].endpoints[first]);
      if (!match) break;
      network.push_back(*match);
    }
    if (network.size() == nodes.size()) networks.push_back(std::move(network));
  }
  std::ranges::stable_sort(networks, [&](const auto& one, const auto& other) {
    return demerit(nodes, one) < demerit(nodes, other);
  });
  return networks;
}

NodeSet outsiders(const Nodes& nodes) {
  NodeSet fewest(nodes.size());
  std::ranges::iota(fewest, 0);
  std::set<std::string> kinds;
  for (const Node& node : nodes) {
    for (const Endpoint& endpoint : node.endpoints) {
      if (!kinds.insert(describe_kind(endpoint)).second) continue;
      const NodeSet without = lacking(nodes, endpoint);
      const bool minority = !without.empty() && 2 * without.size() < nodes.size();
      if (minority && without.size() < fewest.size()) fewest = without;
    }
  }
  return fewest;
}

std::vector<Clash> clashes(const Nodes& nodes, const Network& network) {
  std::map<Address, std::set<std::size_t>> holders;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (const auto& used = nodes[i].endpoints[network[i]].address) holders[*used].insert(i);
  }
  // A node that has a partner's address on any port delivers to itself, unless that address is
  // link-local and so belongs to the one port.
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    for (const Endpoint& endpoint : nodes[i].endpoints) {
      if (!endpoint.address || is_link_local(*endpoint.address)) continue;
      if (const auto used = holders.find(*endpoint.address); used != holders.end()) {
        used->second.insert(i);
      }
    }
  }
  std::vector<Clash> found;
  for (const auto& [address, holding] : holders) {
    const std::string& machine = nodes[*holding.begin()].machine;
    const auto elsewhere = [&](std::size_t i) { return nodes[i].machine != machine; };
    if (std::ranges::any_of(holding, elsewhere)) {
      found.push_back({address, NodeSet(holding.begin(), holding.end())});
    }
  }
  return found;
}

Network on_next_ports(const Nodes& nodes, Network network, const NodeSet& moved) {
  for (const std::size_t node : moved) {
    const std::vector<Endpoint>& endpoints = nodes[node].endpoints;
    const Endpoint& now = endpoints[network[node]];
    for (std::size_t step = 1; step < endpoints.size(); ++step) {
      const std::size_t next = (network[node] + step) % endpoints.size();
      const Endpoint& other = endpoints[next];
      if (compatible(now, other) && reach(now, other) != Reach::unlikely &&
          !(same_port_name(now, other) && now.address == other.address)) {
        network[node] = next;
        break;
      }
    }
  }
  return network;
}

std::string describe_kind(const Endpoint& endpoint) {
  std::ostringstream text;
  if (endpoint.link_layer == LinkLayer::infiniband) {
    text << "InfiniBand";
  } else {
    if (only_on_link(endpoint)) text << "link-local ";
    if (endpoint.address) text << (is_ipv4(*endpoint.address) ? "IPv4 over " : "IPv6 over ");
    text << (endpoint.link_layer == LinkLayer::ethernet ? "RoCE" : "RDMA");
    if (endpoint.version != RoceVersion::unknown) {
      text << (endpoint.version == RoceVersion::v1 ? " v1" : " v2");
    }
  }
  if (endpoint.partition && (*endpoint.partition & partition_bits) != partition_bits) {
    text << " partition 0x" << std::hex << *endpoint.partition;
  }
  return text.str();
}

std::string describe(const Nodes& nodes, const Network& network) {
  const Endpoint& anchor = nodes[0].endpoints[network[0]];
  std::set<std::string> ports;
  std::set<std::string> subnets;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const Endpoint& endpoint = nodes[i].endpoints[network[i]];
    ports.insert(port_name(endpoint));
    if (endpoint.subnet) subnets.insert(format_subnet(*endpoint.subnet));
  }
  const std::string where =
      subnets.empty() ? "" : name_some({subnets.begin(), subnets.end()}) + ", ";
  return printable(describe_kind(anchor) + " (" + where + "on " +
                   name_some({ports.begin(), ports.end()}) + ")");
}

}  // namespace ibdetect::fabric
