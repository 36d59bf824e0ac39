#include "cluster/rails.h"

#include <map>
#include <set>
#include <sstream>

namespace ibdetect {
namespace {

/// Finds the value that was counted most often. Of several, the one that came first wins.
class Vote {
 public:
  void count(const std::string& value) {
    ++tallies_.try_emplace(value, 0, tallies_.size()).first->second.first;
  }

  [[nodiscard]] std::string winner() const {
    const auto loses = [](const auto& a, const auto& b) {
      return std::pair(a.second.first, b.second.second) <
             std::pair(b.second.first, a.second.second);
    };
    return std::ranges::max_element(tallies_, loses)->first;
  }

 private:
  std::map<std::string, std::pair<std::size_t, std::size_t>> tallies_;  ///< count, and arrival
};

std::map<std::string, std::string> winners_of(const std::map<std::string, Vote>& votes) {
  std::map<std::string, std::string> winners;
  for (const auto& [subject, vote] : votes) winners[subject] = vote.winner();
  return winners;
}

struct NaturalOrder {
  bool operator()(const std::string& a, const std::string& b) const { return natural_less(a, b); }
};

/// The machines that have each fault, by its message.
using Sufferers = std::map<std::string, Strings, NaturalOrder>;

void blame(Sufferers& sufferers, const std::string& message, const NetworkNode& node) {
  Strings& machines = sufferers[message];
  if (machines.empty() || machines.back() != node.name) machines.push_back(node.name);
}

/// The offered ports that are set up for jobs. On a node that has nothing better than
/// link-local addresses, those count too.
std::set<std::string> live_ports(const NetworkNode& node) {
  std::set<std::string> ports;
  for (const Endpoint& endpoint : node.offered) {
    if (!is_unaddressed(endpoint) || is_unaddressed(node.offered[0]))
      ports.insert(port_of(endpoint));
  }
  return ports;
}

/// How the ports of one name are used across the nodes.
struct Rail {
  std::size_t present = 0;
  std::size_t offered = 0;
  std::size_t addressed = 0;
  std::size_t most_live_ports = 0;  ///< of a node that offers it

  [[nodiscard]] bool is_in_use() const { return offered > 0 && 2 * offered >= present; }
  [[nodiscard]] bool needs_address() const { return addressed > 0 && 2 * addressed >= offered; }
};

std::map<std::string, Rail> survey_rails(const NetworkNodes& nodes) {
  std::map<std::string, Rail> rails;
  for (const NetworkNode& node : nodes) {
    for (const PortStatus& port : node.ports) ++rails[port.name].present;
    const std::set<std::string> live = live_ports(node);
    for (const std::string& port : live) {
      ++rails[port].offered;
      rails[port].most_live_ports = std::max(rails[port].most_live_ports, live.size());
      const auto is_addressed = [&](const Endpoint& endpoint) {
        return !is_unaddressed(endpoint) && port_of(endpoint) == port;
      };
      if (std::ranges::any_of(node.offered, is_addressed)) ++rails[port].addressed;
    }
  }
  return rails;
}

std::string trouble_of(const NetworkNode& node, const PortStatus& port, const Rail& rail) {
  if (!port.trouble.empty() || !rail.needs_address() || node.offered.empty()) return port.trouble;
  std::string trouble;
  for (const Endpoint* endpoint : every_endpoint(node)) {
    if (port_of(*endpoint) != port.name) continue;
    if (!is_unaddressed(*endpoint)) return {};
    trouble = "has only a link-local address";
  }
  // A node that has its full number of addressed ports merely has a spare one under this name.
  if (trouble.empty() || is_unaddressed(node.offered[0])) return trouble;
  return live_ports(node).size() < rail.most_live_ports ? trouble : "";
}

Sufferers find_down_rails(const NetworkNodes& nodes) {
  const std::map<std::string, Rail> rails = survey_rails(nodes);
  std::set<std::string> on_most_nodes;
  for (const auto& [name, rail] : rails) {
    if (2 * rail.offered > nodes.size()) on_most_nodes.insert(name);
  }
  Sufferers sufferers;
  for (const NetworkNode& node : nodes) {
    std::set<std::string> missing = on_most_nodes;
    for (const PortStatus& port : node.ports) {
      missing.erase(port.name);
      const Rail& rail = rails.at(port.name);
      const std::string trouble = rail.is_in_use() ? trouble_of(node, port, rail) : "";
      if (!trouble.empty()) blame(sufferers, port.name + " " + trouble, node);
    }
    // A node that uses ports of other names may only call the same rails something else.
    const std::set<std::string> used = live_ports(node);
    if (used.empty() || !std::ranges::includes(on_most_nodes, used)) {
      continue;
    }
    for (const std::string& port : missing) blame(sufferers, port + " is missing", node);
  }
  return sufferers;
}

/// For each subnet that the node offers, its ports there.
std::map<std::string, std::set<std::string>> ports_by_subnet(const NetworkNode& node) {
  std::map<std::string, std::set<std::string>> ports;
  for (const Endpoint& endpoint : node.offered) {
    if (endpoint.subnet && !is_unaddressed(endpoint))
      ports[format_subnet(*endpoint.subnet)].insert(port_of(endpoint));
  }
  return ports;
}

Sufferers find_swapped_rails(const NetworkNodes& nodes) {
  std::map<std::string, Vote> votes;
  for (const NetworkNode& node : nodes) {
    for (const auto& [subnet, ports] : ports_by_subnet(node)) {
      for (const std::string& port : ports) votes[subnet].count(port);
    }
  }
  const auto usual_ports = winners_of(votes);
  Sufferers sufferers;
  for (const NetworkNode& node : nodes) {
    const auto subnets = ports_by_subnet(node);
    std::set<std::string> placed;
    for (const auto& entry : subnets) placed.insert(entry.second.begin(), entry.second.end());
    for (const auto& [subnet, ports] : subnets) {
      const std::string& usual = usual_ports.at(subnet);
      if (ports.contains(usual) || !placed.contains(usual)) continue;
      blame(sufferers, subnet + " is on " + *ports.begin() + ", and elsewhere on " + usual, node);
    }
  }
  return sufferers;
}

/// The top bit of a key says whether the port is a full member, and is no part of the name.
std::string partition_name(int key) {
  std::ostringstream name;
  name << "0x" << std::hex << (key | 0x8000);
  return name.str();
}

Sufferers find_other_partitions(const NetworkNodes& nodes) {
  const auto partitions_of = [](const NetworkNode& node) {
    std::map<std::string, std::string> partitions;
    for (const Endpoint& endpoint : node.offered) {
      if (endpoint.partition && endpoint.link_layer == LinkLayer::infiniband)
        partitions[port_of(endpoint)] = partition_name(*endpoint.partition);
    }
    return partitions;
  };
  std::map<std::string, Vote> votes;
  for (const NetworkNode& node : nodes) {
    for (const auto& [port, partition] : partitions_of(node)) votes[port].count(partition);
  }
  const auto usual = winners_of(votes);
  Sufferers sufferers;
  for (const NetworkNode& node : nodes) {
    for (const auto& [port, partition] : partitions_of(node)) {
      if (partition == usual.at(port)) continue;
      blame(sufferers,
            port + " is in partition " + partition + ", and elsewhere in " + usual.at(port), node);
    }
  }
  return sufferers;
}

}  // namespace

std::vector<NetworkFault> find_rail_faults(const NetworkNodes& nodes) {
  std::vector<NetworkFault> faults;
  const auto add = [&](const char* code, const Sufferers& sufferers) {
    for (const auto& [message, machines] : sufferers) faults.push_back({code, message, machines});
  };
  add("rail-down", find_down_rails(nodes));
  add("rail-swapped", find_swapped_rails(nodes));
  add("partition-differs", find_other_partitions(nodes));
  return faults;
}

std::string port_of(const Endpoint& endpoint) {
  return endpoint.place.device + ":" + std::to_string(endpoint.place.port);
}

bool is_unaddressed(const Endpoint& endpoint) {
  return endpoint.link_layer != LinkLayer::infiniband && endpoint.address &&
         is_link_local(*endpoint.address);
}

std::vector<const Endpoint*> every_endpoint(const NetworkNode& node) {
  std::vector<const Endpoint*> all;
  for (const auto* endpoints : {&node.offered, &node.spare}) {
    for (const Endpoint& endpoint : *endpoints) all.push_back(&endpoint);
  }
  return all;
}

}  // namespace ibdetect
