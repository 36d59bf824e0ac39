#pragma once

#include <stdexcept>
#include <utility>

#include "checks/fabric/facts.h"

namespace ibdetect::fabric {

inline FabricFacts failure(FabricFault fault, const std::string& cause, Strings nodes = {}) {
  FabricFacts facts;
  facts.fault = fault;
  facts.cause = printable(cause);
  sort_naturally(nodes);
  nodes.erase(std::ranges::unique(nodes).begin(), nodes.end());
  facts.nodes_at_fault = std::move(nodes);
  return facts;
}

/// Thrown when this rank cannot go on with the meeting. It never leaves src/fabric.
struct Stop : std::runtime_error {
  Stop(FabricFault fault, const std::string& cause, Strings nodes = {})
      : std::runtime_error(cause), facts(failure(fault, cause, std::move(nodes))) {}

  FabricFacts facts;
};

}  // namespace ibdetect::fabric
