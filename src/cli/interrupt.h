#pragma once

#include <atomic>

namespace ibdetect {

/// While one exists, Ctrl-C and its kin set a flag and do not end the process, so that children
/// and temporary files are cleaned up first. Its destructor then lets the signal take effect.
class InterruptGuard {
 public:
  InterruptGuard();
  InterruptGuard(const InterruptGuard&) = delete;
  InterruptGuard& operator=(const InterruptGuard&) = delete;
  ~InterruptGuard();

  static const std::atomic<bool>* flag();
};

}  // namespace ibdetect
