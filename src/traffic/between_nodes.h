#pragma once

#include <ostream>

#include "pair.h"

namespace ibdetect::traffic {

/// One node's part in a test between nodes. ib-detect carries the lines from node to node, and
/// starts each step only when every node has finished the one before.
///
///   step      reads from the descriptor `input`            writes, one line for each pair
///   open      nothing                                      its card, which is one word
///   connect   a line for each pair: the partner's card     "ok" or "failed: <cause>"
///   send      the milliseconds to wait for the partners    "ok" or "failed: <cause>"
///
/// It then keeps its queue pairs until `input` ends, because a partner may still repeat a packet.
/// Throws Failure for a fault that is not one pair's alone.
void write_between_nodes(const Endpoint& endpoint, std::size_t pairs, int input, std::ostream& out);

}  // namespace ibdetect::traffic
