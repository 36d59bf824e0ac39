#include "host/kept_runs.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "host/files.h"
#include "support/path.h"

namespace ibdetect {
namespace {

// The file is a series of fields that each end with a NUL: the circumstances, pairs of a path and
// its stamp, an empty field, pairs of a command and its output, an empty field, and last the digest
// of all that.
constexpr std::string_view field_end("\0", 1);
constexpr std::size_t most_record_bytes = std::size_t{1} << 20;
constexpr std::size_t most_commands_kept = 32;

std::string digest_of(std::string_view text) {
  return std::to_string(std::hash<std::string_view>()(text));
}

std::string digest_of(const Command& command) {
  return digest_of(command.source + join(command.argv, field_end) + join(command.env, field_end));
}

/// Every variable counts, except those that a shell or make changes on its way to a command, and
/// those that CMake sets during its first configure only. No compiler that we run reads them.
std::string present_circumstances() {
  const Strings passing = split(
      "_ PWD OLDPWD SHLVL MAKEFLAGS MAKELEVEL MFLAGS MAKE_TERMOUT MAKE_TERMERR "
      "CC CXX ASM FC CUDACXX CUDAHOSTCXX HIPCXX LANG LC_ALL LC_MESSAGES",
      " ");
  std::size_t environment = 0;  // a sum, so that the order does not count
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view setting = *entry;
    if (!has(passing, setting.substr(0, setting.find('='))))
      environment += std::hash<std::string_view>()(setting);
  }
  return digest_of(join({"format 1", std::to_string(::geteuid()), resolved_path(".").text,
                         std::to_string(environment)},
                        field_end));
}

std::int64_t nanoseconds_of(const timespec& time) {
  return std::int64_t{time.tv_sec} * 1'000'000'000 + time.tv_nsec;
}

/// Text that changes with the file. It rests on the change time, which no program can set back.
/// `settled` becomes the moment after which a further change is sure to move that time.
std::string stamp_of(const std::string& path, std::int64_t& settled) {
  struct stat info {};
  if (::stat(path.c_str(), &info) != 0) return std::to_string(errno);
  // The kernel's clock for files ticks every few milliseconds. Some file systems keep only seconds.
  settled = nanoseconds_of(info.st_ctim) + (info.st_ctim.tv_nsec == 0 ? 2'000'000'000 : 20'000'000);
  std::string stamp = std::to_string(info.st_dev) + " " + std::to_string(info.st_ino);
  for (const auto number : {std::int64_t{info.st_size}, std::int64_t{info.st_ctim.tv_sec},
                            std::int64_t{info.st_ctim.tv_nsec}, std::int64_t{info.st_mtim.tv_sec}})
    stamp.append(" ").append(std::to_string(number));
  return stamp;
}

}  // namespace

KeptRuns::KeptRuns(const std::string& folder)
    : path_(join_path(folder, "link-proof")), circumstances_(present_circumstances()) {
  ::clock_gettime(CLOCK_REALTIME, &started_);
  if (load() && outputs_.size() < most_commands_kept) return;
  stamps_.clear();
  outputs_.clear();
}

bool KeptRuns::load() {
  const std::string text = read_file(path_, most_record_bytes).text;
  std::string_view rest = std::string_view(text).substr(0, text.rfind('\0') + 1);
  if (digest_of(rest) != text.substr(rest.size())) return false;
  const auto next_field = [&] {
    std::string field(rest.substr(0, rest.find('\0')));
    rest.remove_prefix(std::min(rest.size(), field.size() + 1));
    return field;
  };
  if (next_field() != circumstances_) return false;
  for (Table* table : {&stamps_, &outputs_}) {
    for (std::string name = next_field(); !name.empty(); name = next_field())
      (*table)[name] = next_field();
  }
  std::int64_t settled = 0;
  return all_pass(
      stamps_, [&](const auto& entry) { return stamp_of(entry.first, settled) == entry.second; });
}

void KeptRuns::save() const {
  std::string text = circumstances_ + '\0';
  for (const Table* table : {&stamps_, &outputs_}) {
    for (const auto& [name, value] : *table)
      text.append(name).append(field_end).append(value).append(field_end);
    text += field_end;
  }
  ::mkdir(parent_of(path_).c_str(), 0777);
  write_atomically(path_, text + digest_of(text));
}

const std::string* KeptRuns::find(const Command& command) const {
  const auto found = outputs_.find(digest_of(command));
  return found == outputs_.end() ? nullptr : &found->second;
}

void KeptRuns::keep(const Command& command, const std::string& output, Inputs inputs) {
  if (contains(output, field_end)) return;
  for (auto& input : inputs) {
    if (input.first.empty() || stamps_.count(input.first) != 0) continue;
    std::int64_t settled = 0;
    input.second = stamp_of(input.first, settled);
    if (settled > nanoseconds_of(started_)) return;
  }
  for (const auto& [path, stamp] : inputs) {
    if (!stamp.empty()) stamps_[path] = stamp;
  }
  outputs_[digest_of(command)] = output;
  save();
}

void KeptRuns::forget(const Command& command) {
  if (outputs_.erase(digest_of(command)) != 0) save();
}

}  // namespace ibdetect
