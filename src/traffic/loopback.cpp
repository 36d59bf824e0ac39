#include "loopback.h"

namespace ibdetect::traffic {

void write_in_loopback(const Endpoint& endpoint) {
  const Port port(endpoint);
  Pair writer(port);
  Pair target(port);
  writer.connect(target.card());
  target.connect(writer.card());
  writer.post_write();

  const auto deadline = Clock::now() + kPatience;
  while (!writer.sent() || !target.received()) {
    const bool signalled = port.deliver_completions(deadline);
    if (!writer.error().empty()) {
      throw Failure("RDMA write", writer.error());
    }
    if (!signalled) {
      throw Failure("RDMA write", no_completion());
    }
  }
  target.verify_delivery();
}

}  // namespace ibdetect::traffic
