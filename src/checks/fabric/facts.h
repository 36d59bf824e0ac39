#pragma once

#include <cstdint>
#include <optional>

#include "model/endpoint.h"
#include "support/text.h"

namespace ibdetect {

/// Why the ranks of a launch must not start. Ranks exchange these by number.
enum class FabricFault : std::uint8_t {
  none,
  folder,             ///< the shared folder is missing or cannot be written
  damaged_file,       ///< a file in it is not what a rank wrote
  rank_missing,       ///< a rank never came
  rank_lost,          ///< a rank came, and then stopped answering or was interrupted
  rank_repeated,      ///< two processes claim one rank
  rank_failed,        ///< a rank failed its own checks
  mixed_transports,   ///< some ranks would use RDMA, and others TCP
  no_network,         ///< the nodes have no kind of network in common
  duplicate_address,  ///< two nodes have the same address
  traffic,            ///< RDMA writes did not cross
  untested,           ///< the traffic program is missing, crashed or hung
};

/// What this rank learned from meeting the other ranks of its launch. Facts hold it as an
/// optional value, which is empty unless they met.
struct FabricFacts {
  std::optional<Endpoint> agreed;  ///< this node's end of the network that was proved
  Strings nodes_at_fault;          ///< host names, as `srun --exclude` takes them
  FabricFault fault = FabricFault::none;
  std::string cause;    ///< the fault, in one printable line
  std::string network;  ///< the one that was proved, in words
  Strings passed_over;  ///< why each better network was not taken, one line each
  std::size_t ranks = 0;
  std::size_t nodes = 0;
  std::size_t rounds = 0;  ///< how often rank 0 waited for the others
};

}  // namespace ibdetect
