#include "fabric/roster.h"

#include <set>

#include "fabric/stop.h"

namespace ibdetect::fabric {
namespace {

using Ranks = std::vector<std::size_t>;

template <class Test>
Ranks ranks_where(const Roster& roster, Test test) {
  Ranks ranks;
  for (std::size_t rank = 0; rank < roster.size(); ++rank) {
    if (test(roster[rank])) ranks.push_back(rank);
  }
  return ranks;
}

/// The nodes from which fewer ranks came than the launcher put there.
Strings short_of_ranks(const Roster& roster, const Launch& launch) {
  std::map<std::string, std::size_t> expected = expected_ranks(launch);
  for (const Member& member : roster) {
    const auto node = expected.find(member.hello.node.name);
    if (node != expected.end() && node->second > 0) --node->second;
  }
  Strings names;
  for (const auto& [name, missing] : expected) {
    if (missing > 0) names.push_back(name);
  }
  // If rank 0's node saw none of several others, the folder is more likely at fault than they are.
  if (names.size() > 1 && names.size() + 1 == expected.size() &&
      !std::ranges::contains(names, launch.node))
    return {};
  return names;
}

}  // namespace

void require_fit(const Roster& roster, const Launch& launch, const std::string& waited) {
  const Ranks missing = ranks_where(roster, [](auto& member) { return member.signature.empty(); });
  const Ranks failed =
      ranks_where(roster, [](auto& member) { return !member.hello.failure.empty(); });
  Strings causes;
  Strings nodes = nodes_of(roster, failed);
  if (!failed.empty()) {
    const std::string example = failed.size() > 1 ? "; " + name_ranks({failed[0]}) + " says" : "";
    causes.push_back(name_members(roster, failed) + " cannot start" + example + ": " +
                     roster[failed[0]].hello.failure);
  }
  if (!missing.empty()) {
    const Strings absent = short_of_ranks(roster, launch);
    causes.push_back(name_ranks(missing) + (absent.empty() ? "" : " on " + name_some(absent)) +
                     " did not come " + waited);
    nodes.append_range(absent);
  }
  if (!causes.empty()) {
    throw Stop(failed.empty() ? FabricFault::rank_missing : FabricFault::rank_failed,
               join(causes, "; and "), nodes);
  }

  const Ranks rdma = ranks_where(roster, [](auto& member) { return member.hello.uses_rdma; });
  const Ranks tcp = ranks_where(roster, [](auto& member) { return !member.hello.uses_rdma; });
  if (rdma.empty() || tcp.empty()) return;
  throw Stop(FabricFault::mixed_transports,
             name_members(roster, tcp) + " would use TCP, but " + name_members(roster, rdma) +
                 " would use RDMA",
             nodes_of(roster, rdma.size() < tcp.size() ? rdma : tcp));
}

Seating seat(const Roster& roster) {
  Seating seating;
  std::map<std::string, std::size_t> known;
  for (std::size_t rank = 0; rank < roster.size(); ++rank) {
    const auto [node, is_new] = known.emplace(encode(roster[rank].hello), known.size());
    seating.node_of.push_back(node->second);
    if (!is_new) continue;
    seating.nodes.push_back(roster[rank].hello.node);
    seating.testers.push_back(rank);
  }
  return seating;
}

Strings nodes_of(const Roster& roster, const Ranks& ranks) {
  Strings names;
  std::set<std::string> seen;
  for (const std::size_t rank : ranks) {
    const std::string& name = roster[rank].hello.node.name;
    if (!name.empty() && seen.insert(name).second) names.push_back(name);
  }
  return names;
}

std::string name_members(const Roster& roster, const Ranks& ranks) {
  const Strings nodes = nodes_of(roster, ranks);
  return name_ranks(ranks) + (nodes.empty() ? "" : " on " + name_some(nodes));
}

}  // namespace ibdetect::fabric
