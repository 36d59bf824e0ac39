#include "fabric/links.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace ibdetect::fabric {
namespace {

/// No node gets more links in one test, so that a step takes as long in any size of job.
constexpr std::size_t most_links = 4;

/// The groups of nodes that working links join. Each is named after its first node.
struct Groups {
  Groups(std::size_t nodes, const Links& tested) : of(nodes) {
    std::ranges::iota(of, 0);
    for (const Link& link : tested) {
      if (!link.failure.empty()) continue;
      const std::size_t one = root(link.one);
      const std::size_t other = root(link.other);
      of[std::max(one, other)] = std::min(one, other);
    }
    std::vector<std::size_t> sizes(nodes);
    for (std::size_t node = 0; node < nodes; ++node) ++sizes[of[node] = root(node)];
    const auto most = std::ranges::max_element(sizes);
    if (*most > 1) largest = static_cast<std::size_t>(most - sizes.begin());
  }

  std::size_t root(std::size_t node) {
    while (of[node] != node) node = of[node] = of[of[node]];
    return node;
  }
  [[nodiscard]] bool works(std::size_t node) const { return of[node] == largest; }

  std::vector<std::size_t> of;
  std::optional<std::size_t> largest;  ///< empty if no link works
};

/// Collects links, each pair of nodes once.
struct NewLinks {
  bool add(std::size_t one, std::size_t other) {
    const auto [low, high] = std::minmax(one, other);
    if (!known.emplace(low, high).second) return false;
    links.push_back({low, high, {}});
    return true;
  }

  std::set<std::pair<std::size_t, std::size_t>> known;
  Links links;
};

}  // namespace

Links first_links(std::size_t nodes) {
  std::size_t stride = 2;
  while ((stride + 1) * (stride + 1) <= nodes) ++stride;
  NewLinks chosen;
  for (std::size_t node = 0; node < nodes; ++node) {
    chosen.add(node, (node + 1) % nodes);
    if (nodes > stride) chosen.add(node, (node + stride) % nodes);
  }
  return chosen.links;
}

Links second_opinions(std::size_t nodes, const Links& tested) {
  const Groups groups(nodes, tested);
  NewLinks chosen;
  for (const Link& link : tested) chosen.known.emplace(link.one, link.other);
  NodeSet working;
  for (std::size_t node = 0; node < nodes; ++node) {
    if (groups.works(node)) working.push_back(node);
  }
  std::size_t turn = 0;
  for (std::size_t node = 0; node < nodes; ++node) {
    // One node speaks for its group.
    if (groups.works(node) || groups.of[node] != node) continue;
    for (std::size_t tries = 0; tries < working.size() && turn < most_links * working.size();
         ++tries) {
      if (chosen.add(node, working[turn++ % working.size()])) break;
    }
  }
  return chosen.links;
}

NodeSet blame(std::size_t nodes, const Links& tested) {
  const Groups groups(nodes, tested);
  std::set<std::size_t> blamed;
  for (std::size_t node = 0; node < nodes; ++node) {
    if (!groups.works(node)) blamed.insert(node);
  }
  Links inside;
  std::vector<std::size_t> failures(nodes);
  for (const Link& link : tested) {
    if (link.failure.empty() || !groups.works(link.one) || !groups.works(link.other)) continue;
    inside.push_back(link);
    ++failures[link.one];
    ++failures[link.other];
  }
  for (const Link& link : inside) {
    if (failures[link.one] >= failures[link.other]) blamed.insert(link.one);
    if (failures[link.other] >= failures[link.one]) blamed.insert(link.other);
  }
  return {blamed.begin(), blamed.end()};
}

}  // namespace ibdetect::fabric
