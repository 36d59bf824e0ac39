#include "cluster/network.h"

#include <functional>
#include <map>
#include <set>

#include "cluster/rails.h"
#include "fabric/agreement.h"

namespace ibdetect {
namespace {

/// A node, and the endpoints of it that are under discussion.
struct Member {
  const NetworkNode* node;
  std::vector<const Endpoint*> endpoints;
};
using Members = std::vector<Member>;

/// Endpoints that can all reach each other: those in the subnet of `sample`, or else those of its
/// kind that have a gateway.
struct Reach {
  const Endpoint* sample = nullptr;
  bool routed = false;

  /// A subnet that was not recorded parts nobody.
  [[nodiscard]] bool holds(const Endpoint& other) const {
    if (!fabric::compatible(*sample, other)) return false;
    if (!sample->subnet || !other.subnet || !sample->address || !other.address) return true;
    if (routed) return other.has_gateway && other.version != RoceVersion::v1;
    return sample->subnet->holds(*other.address) && other.subnet->holds(*sample->address);
  }
  [[nodiscard]] bool holds(const Member& member) const {
    return std::ranges::any_of(member.endpoints,
                               [&](const Endpoint* endpoint) { return holds(*endpoint); });
  }
};

std::string describe_subnet(const Endpoint& endpoint) {
  return fabric::describe_kind(endpoint) + (endpoint.subnet && !is_unaddressed(endpoint)
                                                ? " in " + format_subnet(*endpoint.subnet)
                                                : "");
}

std::string describe_reach(const Reach& reach) {
  return reach.routed ? "routed " + fabric::describe_kind(*reach.sample)
                      : describe_subnet(*reach.sample);
}

/// The few networks that the most endpoints lie on, in the order in which they first occur.
std::vector<Reach> likely_reaches(const Members& members) {
  std::set<std::string> kinds_with_subnets;
  std::map<std::string, std::size_t> positions;
  std::vector<std::pair<Reach, std::size_t>> counted;
  const auto count = [&](const Reach& reach, std::set<std::string>& seen) {
    const std::string name = describe_reach(reach);
    if (!seen.insert(name).second) return;
    const auto [position, is_new] = positions.try_emplace(name, counted.size());
    if (is_new) counted.emplace_back(reach, 0);
    ++counted[position->second].second;
  };
  for (const Member& member : members) {
    std::set<std::string> seen;
    for (const Endpoint* endpoint : member.endpoints) {
      count({endpoint, false}, seen);
      if (endpoint->subnet) kinds_with_subnets.insert(fabric::describe_kind(*endpoint));
      if (endpoint->subnet && endpoint->has_gateway) count({endpoint, true}, seen);
    }
  }
  std::ranges::stable_sort(counted,
                           [](const auto& a, const auto& b) { return a.second > b.second; });
  constexpr std::size_t most = 32;
  std::vector<Reach> reaches;
  for (const auto& [reach, nodes] : counted) {
    // A sample with no subnet holds every subnet, and would hide a fault among the other nodes.
    const bool is_vague =
        !reach.sample->subnet && kinds_with_subnets.contains(fabric::describe_kind(*reach.sample));
    if (!is_vague && reaches.size() < most) reaches.push_back(reach);
  }
  return reaches;
}

/// The network that holds the most members, and the members that it leaves out.
struct Split {
  Reach reach;
  Members outsiders;
};

Split split_members(const Members& members) {
  Split best;
  for (const Reach& reach : likely_reaches(members)) {
    Split split{reach, {}};
    std::ranges::copy_if(members, std::back_inserter(split.outsiders),
                         [&](const Member& member) { return !reach.holds(member); });
    if (best.reach.sample == nullptr || split.outsiders.size() < best.outsiders.size())
      best = split;
    if (best.outsiders.empty()) break;
  }
  return best;
}

using Filter = std::function<bool(const Endpoint&)>;

/// Each node that has a usable port, with its first endpoint that passes. Empty if one has none.
Members choices_under(const NetworkNodes& nodes, const Filter& passes) {
  Members choices;
  for (const NetworkNode& node : nodes) {
    if (node.offered.empty()) continue;
    const std::vector<const Endpoint*> all = every_endpoint(node);
    const auto first =
        std::ranges::find_if(all, [&](const Endpoint* endpoint) { return passes(*endpoint); });
    if (first == all.end()) return {};
    choices.push_back({&node, {*first}});
  }
  return choices;
}

/// A link-local address is a last resort: every port has one, whatever it is plugged into.
bool is_worth_trying(const NetworkNode& node, const Endpoint& endpoint) {
  return !is_unaddressed(endpoint) || is_unaddressed(node.offered[0]);
}

Members with_every_endpoint(Members members) {
  for (Member& member : members) {
    member.endpoints.clear();
    for (const Endpoint* endpoint : every_endpoint(*member.node)) {
      if (is_worth_trying(*member.node, *endpoint)) member.endpoints.push_back(endpoint);
    }
  }
  return members;
}

/// The address of each port that the node offers, which is its best one.
Members with_port_addresses(Members members) {
  for (Member& member : members) {
    std::set<std::string> ports = {port_of(member.node->offered[0])};
    for (const Endpoint& endpoint : member.node->offered) {
      if (!is_unaddressed(endpoint) && ports.insert(port_of(endpoint)).second)
        member.endpoints.push_back(&endpoint);
    }
  }
  return members;
}

/// The addresses that one machine uses and another has too. That one would write to itself.
/// InfiniBand is left out: containers share a port's GID, and the fabric admits no second port
/// with the same.
std::vector<NetworkFault> find_duplicates(const Members& users) {
  std::map<Address, std::vector<const NetworkNode*>> holders;
  for (const Member& member : users) {
    for (const Endpoint* endpoint : member.endpoints) {
      if (endpoint->address && endpoint->link_layer != LinkLayer::infiniband)
        holders.try_emplace(*endpoint->address);
    }
  }
  for (const Member& member : users) {
    if (member.node->redacted) continue;
    for (const Endpoint* endpoint : every_endpoint(*member.node)) {
      const auto used = endpoint->address ? holders.find(*endpoint->address) : holders.end();
      if (used == holders.end() ||
          (is_unaddressed(*endpoint) && !std::ranges::contains(member.endpoints, endpoint)))
        continue;
      if (used->second.empty() || used->second.back() != member.node)
        used->second.push_back(member.node);
    }
  }
  std::vector<NetworkFault> faults;
  for (const auto& [address, nodes] : holders) {
    const auto differ = [](const auto* a, const auto* b) { return a->identity != b->identity; };
    if (std::ranges::adjacent_find(nodes, differ) == nodes.end()) continue;
    faults.push_back({"duplicate-address",
                      format_address(address) + " is on " + count_of(nodes.size(), "machine"),
                      {}});
    for (const NetworkNode* node : nodes) faults.back().machines.push_back(node->name);
  }
  return faults;
}

/// One fault for each way in which the outsiders differ, so that a thousand subnets are one line.
std::vector<NetworkFault> describe_outsiders(const Split& split, bool have_a_way_in) {
  std::map<std::pair<std::string, std::string>, std::pair<Strings, Strings>> causes;
  const Endpoint& sample = *split.reach.sample;
  for (const Member& member : split.outsiders) {
    const auto of_a_kind = std::ranges::find_if(member.endpoints, [&](const Endpoint* endpoint) {
      return fabric::compatible(sample, *endpoint);
    });
    const bool same_kind = of_a_kind != member.endpoints.end();
    const Endpoint& own = same_kind ? **of_a_kind : *member.endpoints[0];
    const bool both_roce =
        own.link_layer == LinkLayer::ethernet && sample.link_layer == LinkLayer::ethernet;
    const char* code = have_a_way_in             ? "choices-differ"
                       : both_roce && !same_kind ? "no-common-family"
                                                 : "no-common-network";
    auto& [places, machines] = causes[{code, fabric::describe_kind(own)}];
    machines.push_back(member.node->name);
    if (own.subnet && !is_unaddressed(own) && places.size() < 3)
      add_once(places, format_subnet(*own.subnet));
  }
  std::vector<NetworkFault> faults;
  for (auto& [cause, evidence] : causes) {
    auto& [places, machines] = evidence;
    if (places.size() > 1) places = {places[0] + " and other subnets"};
    const std::string own = cause.second + (places.empty() ? "" : " in " + places[0]);
    faults.push_back({cause.first,
                      (have_a_way_in ? "would use " : "has ") + own + ", which does not reach " +
                          describe_reach(split.reach),
                      machines});
  }
  return faults;
}

std::vector<NetworkFault> find_traffic_failures(const NetworkNodes& nodes) {
  std::map<std::string, Strings> failures;
  for (const NetworkNode& node : nodes) {
    if (!node.traffic_failure.empty()) failures[node.traffic_failure].push_back(node.name);
  }
  std::vector<NetworkFault> faults;
  faults.reserve(failures.size());
  for (const auto& [message, machines] : failures)
    faults.push_back({"traffic-failed", message, machines});
  return faults;
}

bool serves_every_node(const Members& choices) {
  const auto is_served = [](const Member& member) {
    return is_worth_trying(*member.node, *member.endpoints[0]);
  };
  return !choices.empty() && std::ranges::all_of(choices, is_served) &&
         split_members(choices).outsiders.empty() && find_duplicates(choices).empty();
}

/// Whether the filter moves some node from its own choice, and then serves every node.
bool is_a_remedy(const NetworkNodes& nodes, const Filter& passes) {
  const Members choices = choices_under(nodes, passes);
  const auto is_moved = [](const Member& member) {
    return member.endpoints[0] != member.node->offered.data();
  };
  return std::ranges::any_of(choices, is_moved) && serves_every_node(choices);
}

/// An option that serves every node serves the first too, so its endpoints give the candidates.
Strings find_remedy(const NetworkNodes& nodes, Member first, bool addresses_are_real) {
  std::set<std::string> tried;
  const auto serves = [&](const Subnet& subnet) {
    return addresses_are_real && !is_link_local(subnet.base) &&
           tried.insert(format_subnet(subnet)).second &&
           is_a_remedy(nodes, [&](const Endpoint& endpoint) {
             return endpoint.address && subnet.holds(*endpoint.address);
           });
  };
  constexpr std::size_t most_tried = 32;
  first.endpoints.resize(std::min(first.endpoints.size(), most_tried));
  for (const Endpoint* sample : first.endpoints) {
    if (sample->subnet && serves(*sample->subnet))
      return {"--subnet", format_subnet(*sample->subnet)};
    const std::string port = port_of(*sample);
    const auto is_on_port = [&](const Endpoint& endpoint) { return port_of(endpoint) == port; };
    if (tried.insert(port).second && is_a_remedy(nodes, is_on_port)) return {"--device", port};
  }
  // A routed fabric has a subnet for each node, and numbers them from one block.
  for (const Endpoint* sample : first.endpoints) {
    const Address address = sample->address.value_or(Address{});
    for (const int bits :
         is_ipv4(address) ? std::array{120, 116, 112, 108, 104} : std::array{64, 56, 48, 32, 8}) {
      const Subnet block = subnet_of(address, bits);
      if (!is_link_local(address) && serves(block)) return {"--subnet", format_subnet(block)};
    }
  }
  return {};
}

}  // namespace

NetworkVerdict judge_network(const NetworkNodes& nodes) {
  NetworkVerdict verdict;
  const auto add = [&](const std::vector<NetworkFault>& faults) {
    verdict.faults.insert(verdict.faults.end(), faults.begin(), faults.end());
  };
  const Members choices = choices_under(nodes, [](const Endpoint&) { return true; });
  const Members candidates = with_every_endpoint(choices);
  add(find_duplicates(with_port_addresses(choices)));
  if (const Split chosen = split_members(choices); !chosen.outsiders.empty()) {
    const Split possible = split_members(candidates);
    const bool have_a_way_in = possible.outsiders.empty();
    add(describe_outsiders(have_a_way_in ? chosen : possible, have_a_way_in));
  }
  add(find_rail_faults(nodes));
  add(find_traffic_failures(nodes));
  if (choices.size() < 2) return verdict;

  std::set<std::string> chosen_ports;
  for (const Member& member : choices) {
    const Endpoint& used = *member.endpoints[0];
    chosen_ports.insert(port_of(used));
    if (member.node->redacted) {
      verdict.redacted.push_back(member.node->name);
    } else if (!used.subnet && !is_unaddressed(used)) {
      verdict.without_routes.push_back(member.node->name);
    }
  }
  // A node with no usable port is beyond any option.
  if (!verdict.faults.empty() && choices.size() == nodes.size() &&
      (chosen_ports.size() > 1 || !serves_every_node(choices))) {
    verdict.remedy = find_remedy(nodes, candidates[0], verdict.redacted.empty());
  }
  return verdict;
}

}  // namespace ibdetect
