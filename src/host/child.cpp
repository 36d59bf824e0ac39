#include "host/child.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>

#include "host/files.h"
#include "support/path.h"

namespace ibdetect {
namespace {

constexpr std::array<std::size_t, 2> bytes_kept = {std::size_t{4} << 20, std::size_t{256} << 10};
constexpr std::size_t flood_bytes = std::size_t{128} << 20;
constexpr std::string_view scratch_marker = "<scratch>";

std::vector<char*> as_argv(Strings& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t at = 0; at < words.size(); ++at) pointers[at] = words[at].data();
  return pointers;
}

Strings environment_with(Strings settings) {
  const std::size_t own = settings.size();
  for (char* const* entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view inherited = *entry;
    const std::string_view name = inherited.substr(0, inherited.find('=') + 1);
    bool replaced = false;
    for (std::size_t i = 0; i < own; ++i) replaced = replaced || settings[i].starts_with(name);
    if (!replaced) settings.emplace_back(inherited);
  }
  return settings;
}

/// Both ends are above 2, so that this works when the caller has closed its standard streams.
bool open_pipe(Descriptor& read_end, Descriptor& write_end) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) return false;
  read_end.reset(::fcntl(Descriptor(ends[0]).get(), F_DUPFD_CLOEXEC, 3));
  write_end.reset(::fcntl(Descriptor(ends[1]).get(), F_DUPFD_CLOEXEC, 3));
  return read_end.is_open() && write_end.is_open();
}

/// Temporary names are random; without them, two runs on one machine give the same evidence.
std::string without_scratch_names(std::string_view text, const std::string& scratch) {
  std::string result;
  for (std::size_t at = text.find(scratch); at != std::string::npos; at = text.find(scratch)) {
    result.append(text.substr(0, at)).append(scratch_marker);
    text.remove_prefix(std::min(text.size(), text.find_first_of(" \n\"':", at + scratch.size())));
  }
  result.append(text);
  // nvcc's names hold its process id, and it also gives them without their folder.
  constexpr std::string_view nvccs = "tmpxft_";
  for (std::size_t at = 0; (at = result.find(nvccs, at)) != std::string::npos;) {
    at += nvccs.size();
    result.erase(at, result.find_first_not_of("0123456789abcdef", at) - at);
  }
  return result;
}

}  // namespace

Child::Child(Command command, Nanoseconds allowed)
    : command_(std::move(command)), allowed_(allowed) {
  const Started started = (command_.scratch ? make_scratch() : Started()).and_then([&] {
    return spawn(command_.argv);
  });
  if (started) return;
  result_.err = started.error();
  finish(Ending::not_started, 0);
}

Child::~Child() {
  if (running()) finish(Ending::timed_out, 0);
}

Child::Started Child::make_scratch() {
  const std::string& source = command_.source;
  // Batch systems often leave TMPDIR naming a folder that is gone, and compilers cope with that.
  const char* preferred = std::getenv("TMPDIR");
  int error = 0;
  for (const char* parent : {preferred, "/tmp", "/dev/shm"}) {
    if (parent == nullptr || *parent == '\0') continue;
    // CMake would take a part of such a path for the whole, and write there.
    if (std::string_view(command_.source_name).starts_with("CMake") && !cmake_can_carry(parent))
      continue;
    std::string folder = join_path(parent, "ib-detect.XXXXXX");
    if (::mkdtemp(folder.data()) == nullptr) {
      error = errno;
      continue;
    }
    error = source.empty() ? 0 : write_atomically(join_path(folder, command_.source_name), source);
    if (error == 0) {
      scratch_ = folder;
      return {};
    }
    remove_tree(folder);
  }
  return std::unexpected("no temporary folder can be written: " + error_text(error));
}

Child::Started Child::spawn(Strings words) {
  deadline_ = time_now(CLOCK_MONOTONIC) + allowed_;
  Strings settings = command_.env;
  settings.emplace_back("LC_ALL=C");
  if (command_.scratch) {
    settings.emplace_back("TMPDIR=" + scratch_);
    for (std::string& word : words) {
      if (word.starts_with(scratch_marker)) word.replace(0, scratch_marker.size(), scratch_);
    }
  }
  settings = environment_with(std::move(settings));

  // Standard input is an empty pipe, because a bare chroot has no /dev/null.
  Descriptor input;
  Descriptor unused;
  std::array<Descriptor, 2> write_ends;
  if (!open_pipe(input, unused) || !open_pipe(pipes_[0], write_ends[0]) ||
      !open_pipe(pipes_[1], write_ends[1])) {
    return std::unexpected(error_text(errno));
  }
  for (const Descriptor& pipe : pipes_) ::fcntl(pipe.get(), F_SETFL, O_NONBLOCK);

  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_adddup2(&actions, input.get(), 0);
  ::posix_spawn_file_actions_adddup2(&actions, write_ends[0].get(), 1);
  ::posix_spawn_file_actions_adddup2(&actions, write_ends[1].get(), 2);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const int error = ::posix_spawn(&pid_, words[0].c_str(), &actions, &attributes,
                                  as_argv(words).data(), as_argv(settings).data());
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  if (error == 0) return {};
  pid_ = -1;
  return std::unexpected(error_text(error));
}

void Child::drain(std::size_t stream) {
  std::string& kept = stream == 0 ? result_.out : result_.err;
  std::array<char, 65536> buffer;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  // Bounded, so that a flood cannot hide the deadline; one round still empties a full pipe.
  for (int reads = 0; reads < 32 && pipes_[stream].is_open(); ++reads) {
    const ssize_t count = ::read(pipes_[stream].get(), buffer.data(), buffer.size());
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) return;
    if (count <= 0) return pipes_[stream].reset();
    const auto size = static_cast<std::size_t>(count);
    bytes_seen_ += size;
    // Growing once, to the limit, avoids holding two large copies; untouched pages cost nothing.
    if (kept.size() > buffer.size()) kept.reserve(bytes_kept[stream]);
    kept.append(buffer.data(), std::min(size, bytes_kept[stream] - kept.size()));
  }
}

void Child::advance() {
  if (!running()) return;
  // WNOWAIT keeps the process id, and so the group's, from being reused before finish() kills it.
  siginfo_t info{};
  const bool lost =
      ::waitid(P_PID, static_cast<id_t>(pid_), &info, WEXITED | WNOHANG | WNOWAIT) < 0;
  drain(0);
  drain(1);
  if (lost) {
    result_.err = "its exit status was lost, as happens when the caller ignores SIGCHLD";
    finish(Ending::not_started, 0);
  } else if (info.si_pid != 0 && info.si_code == CLD_EXITED && info.si_status == 0 &&
             further_steps_started_ < command_.then.size()) {
    start_next_step();
  } else if (info.si_pid != 0) {
    finish(info.si_code == CLD_EXITED ? Ending::exited : Ending::signalled, info.si_status);
  } else if (bytes_seen_ > flood_bytes) {
    finish(Ending::flooded, 0);
  } else if (time_now(CLOCK_MONOTONIC) >= deadline_) {
    finish(Ending::timed_out, 0);
  }
}

void Child::start_next_step() {
  stop();
  const Started started = spawn(command_.then[further_steps_started_++]);
  if (started) return;
  result_.err = started.error();
  finish(Ending::not_started, 0);
}

void Child::stop() {
  if (running()) {
    ::kill(-pid_, SIGKILL);
    // A process stuck inside a driver cannot die; it must not take us with it.
    for (int waits = 0; waits < 2000 && ::waitpid(pid_, nullptr, WNOHANG) == 0; ++waits) {
      ::usleep(200);
    }
    pid_ = -1;
  }
  for (Descriptor& pipe : pipes_) pipe.reset();
}

void Child::finish(Ending ending, int code) {
  stop();
  result_.ending = ending;
  result_.code = code;
  if (scratch_.empty()) return;
  result_.err = without_scratch_names(result_.err, scratch_);
  for (const std::string& name : split(list_directory(scratch_, "").text, "\n")) {
    if (!name.ends_with(".d")) continue;
    const Answer rules = read_file(join_path(scratch_, name), bytes_kept[0]);
    result_.make_rules.push_back(replace_all(rules.text, scratch_, scratch_marker));
  }
  remove_tree(scratch_);
}

}  // namespace ibdetect
