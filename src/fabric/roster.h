#pragma once

#include "fabric/launch.h"
#include "fabric/messages.h"

// What follows from the ranks' introductions. Everything here is pure.
namespace ibdetect::fabric {

struct Member {
  std::string signature;  ///< empty until the rank has come
  Hello hello;
};
/// One member for each rank.
using Roster = std::vector<Member>;

/// Throws Stop if a rank is missing or has failed, or if the ranks would mix RDMA and TCP.
/// `waited` ends the sentence "rank 3 did not come ...".
void require_fit(const Roster& roster, const Launch& launch, const std::string& waited);

/// The ranks, sorted into those that share a test.
struct Seating {
  Nodes nodes;
  std::vector<std::size_t> node_of;  ///< for each rank
  std::vector<std::size_t> testers;  ///< for each node, its lowest rank
};
Seating seat(const Roster& roster);

Strings nodes_of(const Roster& roster, const std::vector<std::size_t>& ranks);
/// "ranks 2-3 on node07"; the nodes of ranks that have not come are left out.
std::string name_members(const Roster& roster, const std::vector<std::size_t>& ranks);

}  // namespace ibdetect::fabric
