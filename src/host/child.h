#pragma once

#include <sys/types.h>

#include <array>
#include <expected>
#include <string>

#include "host/clock.h"
#include "host/descriptor.h"
#include "host/host.h"

namespace ibdetect {

/// A command running in a process group of its own. When it ends, times out or is destroyed,
/// the whole group is killed and its scratch folder removed.
class Child {
 public:
  /// Each of the command's steps may take the time `allowed`.
  Child(Command command, Nanoseconds allowed);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  /// Takes what output is ready, and notices the end or the deadline. Never blocks.
  void advance();

  [[nodiscard]] bool running() const { return pid_ > 0; }
  /// Standard output and error; -1 once closed.
  [[nodiscard]] std::array<int, 2> pipes() const { return {pipes_[0].get(), pipes_[1].get()}; }
  /// gcc writes a character at a time. Until a compiler has said much, only its end is worth waking
  /// for.
  [[nodiscard]] bool wakes_on_output() const { return scratch_.empty() || bytes_seen_ > 32768; }
  [[nodiscard]] const Process& result() const { return result_; }

 private:
  using Started = std::expected<void, std::string>;

  Started make_scratch();
  Started spawn(Strings words);
  void start_next_step();
  void stop();
  void drain(std::size_t stream);
  void finish(Ending ending, int code);

  Command command_;
  std::size_t further_steps_started_ = 0;
  Nanoseconds allowed_;
  Nanoseconds deadline_ = 0;
  pid_t pid_ = -1;
  std::array<Descriptor, 2> pipes_;
  std::size_t bytes_seen_ = 0;
  std::string scratch_;
  Process result_;
};

}  // namespace ibdetect
