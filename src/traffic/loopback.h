#pragma once

#include "pair.h"

namespace ibdetect::traffic {

/// Sends an RDMA write with immediate data between two RC queue pairs on `endpoint`, set up with
/// Gloo's parameters, and verifies what arrives. Throws Failure.
void write_in_loopback(const Endpoint& endpoint);

}  // namespace ibdetect::traffic
