#pragma once

#include <memory>

#include "fabric/rank.h"

namespace ibdetect::fabric {

/// Runs the traffic program for this node; traffic/between_nodes.h gives their dialogue.
class Tester {
 public:
  /// `while_waiting` is called often during a step, and may throw.
  Tester(const Rank& self, std::function<void()> while_waiting)
      : self_(self), while_waiting_(std::move(while_waiting)) {}

  /// The reply has a failure, or a line for each of the order's cards.
  Reply carry_out(const Order& order);

 private:
  void start(const Order& order);
  void tell(const std::string& text);
  Reply await_lines(std::size_t count);
  [[nodiscard]] Reply silence() const;

  const Rank& self_;
  std::function<void()> while_waiting_;
  Descriptor read_end_;  ///< kept open, so that writing to a dead program raises no SIGPIPE
  Descriptor write_end_;
  std::unique_ptr<Child> program_;
  std::size_t bytes_taken_ = 0;
  Reply failed_;  ///< holds a failure once this test cannot go on
};

}  // namespace ibdetect::fabric
