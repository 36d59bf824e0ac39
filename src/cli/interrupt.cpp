#include "cli/interrupt.h"

#include <csignal>
#include <initializer_list>

namespace ibdetect {
namespace {

std::atomic<bool> interrupted{false};
std::atomic<int> signal_caught{0};

void note_signal(int number) {
  signal_caught = number;
  interrupted = true;
}

void handle_stop_signals(void (*handler)(int)) {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
    // One that is ignored, as under nohup, stays ignored.
    if (std::signal(number, handler) == SIG_IGN) static_cast<void>(std::signal(number, SIG_IGN));
  }
}

}  // namespace

InterruptGuard::InterruptGuard() {
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));  // an inherited SIG_IGN loses exit statuses
  handle_stop_signals(note_signal);
}

InterruptGuard::~InterruptGuard() {
  handle_stop_signals(SIG_DFL);
  if (interrupted) static_cast<void>(std::raise(signal_caught));
}

const std::atomic<bool>* InterruptGuard::flag() { return &interrupted; }

}  // namespace ibdetect
