#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <vector>

#include "checks/fabric/facts.h"

namespace ibdetect {

/// What one rank brings to the meeting.
struct FabricRequest {
  std::string folder;               ///< shared by every rank
  std::vector<Endpoint> endpoints;  ///< those that this rank's job can use, the best first
  std::string own_failure;          ///< why this rank cannot start; empty if it can
  /// Whether this rank's job will use RDMA. Ranks that differ in this would hang.
  bool uses_rdma = true;
  std::string traffic_program;  ///< the full path of ib-detect-traffic; empty if there is none
  Strings traffic_env;          ///< NAME=value, with which it loads the right libibverbs
  double timeout = 0;           ///< in seconds, for each wait
  const std::atomic<bool>* cancel = nullptr;
  /// Called with one line that says who is still awaited, and at last with an empty one.
  std::function<void(const std::string&)> progress;
};

/// Agrees on a network with the other ranks of this launch, and proves it. Throws Error for a bad
/// setting or a cancelled run.
FabricFacts meet_peers(const FabricRequest& request);

}  // namespace ibdetect
