#pragma once

#include <optional>

#include "model/endpoint.h"
#include "support/text.h"

namespace ibdetect {

/// What this rank learned from meeting the other ranks of its launch.
struct FabricFacts {
  std::optional<Endpoint> agreed;  ///< this node's end of the network that was proved
  Strings nodes_at_fault;          ///< host names, as `srun --exclude` takes them
};

}  // namespace ibdetect
