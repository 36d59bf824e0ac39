#include "fabric/proof.h"

#include <map>
#include <set>

#include "fabric/links.h"
#include "fabric/stop.h"

namespace ibdetect::fabric {
namespace {

Strings names_of(const Nodes& nodes, const NodeSet& chosen) {
  Strings names;
  for (const std::size_t node : chosen) names.push_back(nodes[node].name);
  return names;
}

FabricFacts no_common_network(const Nodes& nodes) {
  const NodeSet blamed = outsiders(nodes);
  const auto offer = [&](std::size_t node) {
    Strings kinds;
    for (const Endpoint& endpoint : nodes[node].endpoints) add_once(kinds, describe_kind(endpoint));
    return nodes[node].name + " has " + name_some(kinds);
  };
  // The example to set beside the first blamed node is one that lacks that node's best network.
  std::size_t other = 0;
  const auto shares = [&](const Endpoint& endpoint) {
    return compatible(endpoint, nodes[blamed[0]].endpoints[0]);
  };
  while (other + 1 < nodes.size() && std::ranges::any_of(nodes[other].endpoints, shares)) {
    ++other;
  }
  return failure(
      FabricFault::no_network,
      "the nodes have no network in common: " + offer(blamed[0]) + ", but " + offer(other),
      names_of(nodes, blamed));
}

FabricFacts duplicate_addresses(const Nodes& nodes, const std::vector<Clash>& found) {
  Strings names;
  for (const Clash& clash : found) names.append_range(names_of(nodes, clash.nodes));
  const std::string more =
      found.size() > 1 ? ", and " + std::to_string(found.size() - 1) + " more are repeated" : "";
  return failure(FabricFault::duplicate_address,
                 "the address " + format_address(found[0].address) + " is on more than one node (" +
                     name_some(names_of(nodes, found[0].nodes)) + ")" + more,
                 names);
}

/// The test of one network.
class Trial {
 public:
  Trial(const Nodes& nodes, const Network& network, const Ask& ask)
      : nodes_(nodes), network_(network), ask_(ask) {
    test(first_links(nodes.size()));
    if (!passed()) test(second_opinions(nodes.size(), tested_));
  }

  [[nodiscard]] bool passed() const { return !std::ranges::any_of(tested_, failed); }

  [[nodiscard]] NodeSet blamed() const {
    NodeSet result = blame(nodes_.size(), tested_);
    // When no link works, a node that failed by itself may be the whole reason.
    const auto explained = [&](const Link& link) {
      return broken_.count(link.one) + broken_.count(link.other) > 0;
    };
    if (std::ranges::all_of(tested_, explained)) {
      result.clear();
      for (const auto& entry : broken_) result.push_back(entry.first);
    }
    return result;
  }

  [[nodiscard]] FabricFacts facts() const {
    const NodeSet at_fault = blamed();
    const auto untested = [&](std::size_t node) {
      return broken_.contains(node) && broken_.at(node).untested;
    };
    const bool unknown = std::ranges::all_of(at_fault, untested);
    FabricFacts facts = failure(unknown ? FabricFault::untested : FabricFault::traffic, {},
                                names_of(nodes_, at_fault));
    const auto example = std::ranges::find_if(tested_, [&](const Link& link) {
      return failed(link) && (link.one == at_fault[0] || link.other == at_fault[0]);
    });
    const Link& link = example != tested_.end() ? *example : *std::ranges::find_if(tested_, failed);
    facts.cause = describe(nodes_, network_) + (unknown ? " was not tested on " : " failed on ") +
                  name_some(facts.nodes_at_fault) + ": " + link.failure;
    return facts;
  }

 private:
  static bool failed(const Link& link) { return !link.failure.empty(); }

  /// Ends 2k and 2k+1 belong to link k.
  static std::size_t node_at(const Links& links, std::size_t end) {
    return end % 2 == 0 ? links[end / 2].one : links[end / 2].other;
  }

  void test(Links links) {
    Strings cards(2 * links.size());
    for (const Step step : {Step::open, Step::connect, Step::send}) {
      if (std::ranges::all_of(links, failed)) break;
      const Strings lines = take_step(step, links, cards);
      if (step == Step::open) {
        cards = lines;
        continue;
      }
      for (std::size_t end = 0; end < lines.size(); ++end) {
        if (lines[end].empty() || failed(links[end / 2])) continue;
        links[end / 2].failure = lines[end] + " (from " + nodes_[node_at(links, end)].name +
                                 " to " + nodes_[node_at(links, end ^ 1U)].name + ")";
      }
    }
    tested_.insert(tested_.end(), links.begin(), links.end());
  }

  /// Returns the line for each end. Fails the links of a node that could not take the step.
  Strings take_step(Step step, Links& links, const Strings& cards) {
    std::vector<Order> orders;
    for (const std::size_t endpoint : network_) orders.push_back({step, endpoint, {}});
    for (std::size_t end = 0; end < cards.size(); ++end) {
      orders[node_at(links, end)].cards.push_back(step == Step::connect ? cards[end ^ 1U] : "");
    }
    const std::vector<Reply> replies = ask_(orders);
    Strings lines(cards.size());
    std::vector<std::size_t> taken(nodes_.size());
    for (std::size_t end = 0; end < cards.size(); ++end) {
      const std::size_t node = node_at(links, end);
      const Reply& reply = replies[node];
      if (reply.failure.empty()) {
        lines[end] = reply.lines.at(taken[node]++);
      } else {
        broken_.emplace(node, reply);
        links[end / 2].failure = reply.failure + " (on " + nodes_[node].name + ")";
      }
    }
    return lines;
  }

  const Nodes& nodes_;
  const Network& network_;
  const Ask& ask_;
  Links tested_;
  std::map<std::size_t, Reply> broken_;  ///< the nodes that failed without a partner's help
};

/// After the best few comes the best of each other kind. Eight rails that all fail for one reason
/// must not use up the trials.
std::vector<Network> in_order_of_trial(const Nodes& nodes) {
  std::vector<Network> early;
  std::vector<Network> late;
  std::set<std::string> kinds;
  for (Network& network : rank_networks(nodes)) {
    const bool new_kind = kinds.insert(describe_kind(nodes[0].endpoints[network[0]])).second;
    (new_kind || early.size() < most_trials / 2 ? early : late).push_back(std::move(network));
  }
  early.insert(early.end(), late.begin(), late.end());
  return early;
}

}  // namespace

Proof prove(const Nodes& nodes, const Ask& ask) {
  std::vector<Network> queue = in_order_of_trial(nodes);
  if (queue.empty()) return {no_common_network(nodes), {}};
  std::vector<FabricFacts> failures;
  Proof proof;
  for (std::size_t next = 0, trials = 0; next < queue.size() && trials < most_trials; ++next) {
    const Network network = queue[next];
    if (const auto found = clashes(nodes, network); !found.empty()) {
      failures.push_back(duplicate_addresses(nodes, found));
      continue;
    }
    ++trials;
    const Trial trial(nodes, network, ask);
    if (trial.passed()) {
      proof.network = network;
      proof.facts.network = describe(nodes, network);
      break;
    }
    failures.push_back(trial.facts());
    NodeSet moved = trial.blamed();
    // If every node moved, crossed cables would stay crossed.
    if (moved.size() == nodes.size()) moved.erase(moved.begin());
    const Network repaired = on_next_ports(nodes, network, moved);
    if (!std::ranges::contains(queue, repaired)) queue.push_back(repaired);
  }
  if (proof.network.empty()) {
    // The user gets the shortest list of nodes without which some network would do.
    const auto best = std::ranges::min_element(failures, [](auto& one, auto& other) {
      return one.nodes_at_fault.size() < other.nodes_at_fault.size();
    });
    proof.facts = *best;
  }
  for (const FabricFacts& failed : failures) {
    if (failed.cause != proof.facts.cause) add_once(proof.facts.passed_over, failed.cause);
  }
  return proof;
}

}  // namespace ibdetect::fabric
