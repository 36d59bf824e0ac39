#pragma once

#include <functional>

#include "checks/fabric/facts.h"
#include "fabric/agreement.h"

namespace ibdetect::fabric {

/// The most networks that one meeting tests. With it, the rounds do not grow with the job.
inline constexpr std::size_t most_trials = 8;

/// The first three are those of the traffic program. Ranks exchange these by number.
enum class Step : std::uint8_t { open, connect, send, wait, confirm };

/// What rank 0 asks of one rank in one round.
struct Order {
  Step step = Step::wait;
  std::size_t endpoint = 0;  ///< a position in that rank's own list
  /// One for each queue pair. For `connect` they are the partners' cards, and otherwise empty.
  Strings cards;
};

struct Reply {
  /// One for each queue pair: its card for `open`, and otherwise why it failed, or nothing.
  Strings lines;
  std::string failure;    ///< why the node could not take the step at all
  bool untested = false;  ///< the failure is the traffic program's, and not the device's
};

/// One round: gives each node its order, and returns each node's reply.
using Ask = std::function<std::vector<Reply>(const std::vector<Order>&)>;

struct Proof {
  FabricFacts facts;  ///< without `agreed`, which differs from rank to rank
  Network network;    ///< empty unless it was proved
};

/// Tests the common networks, the best first, until one carries writes on every link. It touches
/// the world only through `ask`.
Proof prove(const Nodes& nodes, const Ask& ask);

}  // namespace ibdetect::fabric
