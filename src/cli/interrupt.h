#pragma once

#include <atomic>

namespace ibdetect {

/// While one exists, Ctrl-C and its kin set a flag and do not end the process, so that children
/// and temporary files are cleaned up first. Its destructor then lets the signal take effect.
class InterruptGuard {
 public:
  /// If a signal came, `last_words` go to standard output before the process ends.
  explicit InterruptGuard(const char* last_words = "");
  InterruptGuard(const InterruptGuard&) = delete;
  InterruptGuard& operator=(const InterruptGuard&) = delete;
  ~InterruptGuard();

  static const std::atomic<bool>* flag();

 private:
  const char* last_words_;
};

}  // namespace ibdetect
