#include "cli/interrupt.h"

#include <csignal>
#include <cstdio>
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
    struct sigaction action{};
    ::sigaction(number, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue;  // as under nohup
    action.sa_handler = handler;
    action.sa_flags = 0;  // no SA_RESTART: a read from a pipe must end too
    ::sigaction(number, &action, nullptr);
  }
}

}  // namespace

InterruptGuard::InterruptGuard(const char* last_words) : last_words_(last_words) {
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));  // an inherited SIG_IGN loses exit statuses
  handle_stop_signals(note_signal);
}

InterruptGuard::~InterruptGuard() {
  handle_stop_signals(SIG_DFL);
  if (!interrupted) return;
  static_cast<void>(std::fputs(last_words_, stdout));
  static_cast<void>(std::fflush(stdout));
  static_cast<void>(std::raise(signal_caught));
}

const std::atomic<bool>* InterruptGuard::flag() { return &interrupted; }

}  // namespace ibdetect
