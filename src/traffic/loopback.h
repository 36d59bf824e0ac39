#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace ibdetect::traffic {

/// The device refused a step or lost the data. `what()` is "<verb or step>: <cause>", on one line.
class Failure : public std::runtime_error {
 public:
  Failure(const std::string& step, const std::string& cause)
      : std::runtime_error(step + ": " + cause) {}
};

struct Endpoint {
  std::string device;
  std::uint8_t port = 0;
  int gid_index = 0;
};

/// Sends an RDMA write with immediate data between two RC queue pairs on `endpoint`, set up with
/// Gloo's parameters, and verifies what arrives. Throws Failure.
void write_in_loopback(const Endpoint& endpoint);

}  // namespace ibdetect::traffic
