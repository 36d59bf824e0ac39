#include "host/live_host.h"

#include <poll.h>
#include <sys/resource.h>
#include <sys/utsname.h>

#include <cerrno>
#include <cstdlib>

#include "host/files.h"
#include "ibdetect/detect.h"
#include "support/path.h"

namespace ibdetect {
namespace {

Answer system_fact(const std::string& name) {
  if (name == "cwd") return resolved_path(".");
  if (name == "program") return link_text("/proc/self/exe");
  if (name == "memlock") {
    rlimit limit{};
    if (::getrlimit(RLIMIT_MEMLOCK, &limit) != 0) return {Outcome::failed, {}};
    const auto spell = [](rlim_t bytes) {
      return bytes == RLIM_INFINITY ? "unlimited" : std::to_string(bytes);
    };
    return {Outcome::ok, spell(limit.rlim_cur) + " " + spell(limit.rlim_max)};
  }
  utsname names{};
  ::uname(&names);
  return {Outcome::ok, name == "arch" ? names.machine : names.nodename};
}

}  // namespace

LiveHost::LiveHost(double timeout, const std::atomic<bool>* cancel)
    : timeout_(timeout), cancel_(cancel) {}

LiveHost::~LiveHost() = default;

Answer LiveHost::answer(Query query, const std::string& subject) {
  const auto needles = [&] { return split(subject.substr(0, subject.find(' ')), "|"); };
  switch (query) {
    case Query::system: return system_fact(subject);
    case Query::env:
    case Query::env_set: {
      const char* text = std::getenv(subject.c_str());
      if (text == nullptr || (query == Query::env_set && *text == '\0')) break;
      return {Outcome::ok, query == Query::env ? text : ""};
    }
    case Query::kind: return file_kind(subject);
    case Query::link: return link_text(subject);
    case Query::real_path: return resolved_path(subject);
    case Query::access:
      if (::access(subject.c_str(), R_OK | W_OK) != 0) return answer_for(errno);
      return {Outcome::ok, {}};
    case Query::list:
      return list_directory(parent_of(subject), name_of(subject.substr(0, subject.size() - 1)));
    case Query::text: return read_file(subject, 65536);
    case Query::head: return read_file(subject, 20);
    case Query::lines: return matching_lines(std::string(after(subject, " ")), needles());
    case Query::search: return needles_found(std::string(after(subject, " ")), needles());
  }
  return {Outcome::absent, {}};
}

Child& LiveHost::child_for(const Command& command) {
  const auto allowed = static_cast<Nanoseconds>(timeout_ * one_second);
  return children_.try_emplace(command.key, command, allowed * command.patience).first->second;
}

const Process& LiveHost::run(const Command& command) {
  const Child& child = child_for(command);
  wait_for(child);
  return child.result();
}

// Serves every child while waiting for one, so that none stalls on a full pipe.
void LiveHost::wait_for(const Child& awaited) {
  constexpr long longest_nap_ns = 10'000'000;
  long exit_nap_ns = 20'000;
  while (true) {
    if (has_given_up_ || (cancel_ != nullptr && cancel_->load())) throw Error("interrupted");
    std::array<pollfd, 64> watched{};  // any further pipe is served after the nap
    std::size_t count = 0;
    for (auto& entry : children_) {
      entry.second.advance();
      const short events = entry.second.wakes_on_output() ? POLLIN : 0;
      for (const int pipe : entry.second.pipes()) {
        if (pipe >= 0 && count < watched.size()) watched[count++] = {pipe, events, 0};
      }
    }
    if (!awaited.running()) return;
    // Closed pipes mean that the exit is near, and no descriptor will announce it.
    const bool closing = awaited.pipes()[0] < 0 && awaited.pipes()[1] < 0;
    if (closing) exit_nap_ns = std::min(exit_nap_ns * 3 / 2, longest_nap_ns);
    const timespec nap{0, closing ? exit_nap_ns : longest_nap_ns};
    ::ppoll(watched.data(), count, &nap, nullptr);
  }
}

}  // namespace ibdetect
