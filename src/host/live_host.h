#pragma once

#include <atomic>
#include <map>
#include <string>

#include "host/child.h"
#include "host/host.h"

namespace ibdetect {

/// This machine. Destroying it kills whatever it started.
class LiveHost final : public Host {
 public:
  /// Each child gets `timeout` seconds. Once `cancel` is set, waiting throws Error.
  LiveHost(double timeout, const std::atomic<bool>* cancel);
  ~LiveHost() override;

  Answer answer(Query query, const std::string& subject) override;
  const Process& run(const Command& command) override;
  void start(const Command& command) override { child_for(command); }
  /// Has the effect of `cancel`. Any thread may call it.
  void give_up() { has_given_up_ = true; }

 private:
  Child& child_for(const Command& command);
  void wait_for(const Child& awaited);

  double timeout_;
  const std::atomic<bool>* cancel_;
  std::atomic<bool> has_given_up_{false};
  std::map<std::string, Child> children_;
};

}  // namespace ibdetect
