#include "host/kept_results.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "host/files.h"
#include "support/path.h"

namespace ibdetect {
namespace {

// A file is a series of fields that each end with a NUL: the circumstances, the exit status, the
// two outputs, and pairs of a path and its stamp. The digest of all that comes last.
constexpr std::string_view field_end("\0", 1);
constexpr std::size_t most_kept_bytes = std::size_t{8} << 20;

struct Stamp {
  std::string text;         ///< changes with the file; no program can set its change time back
  Nanoseconds settled = 0;  ///< from then on, a further change is sure to show
};

Stamp stamp_of(const std::string& path) {
  struct stat info{};
  if (::stat(path.c_str(), &info) != 0) return {.text = std::to_string(errno)};
  const auto changed = nanoseconds_of(info.st_ctim);
  // The kernel's clock for files ticks every few milliseconds. Some file systems keep only seconds.
  return {.text = join({std::to_string(info.st_dev), std::to_string(info.st_ino),
                        std::to_string(info.st_size), std::to_string(changed)},
                       " "),
          .settled = changed + (info.st_ctim.tv_nsec == 0 ? 2 * one_second : one_second / 50)};
}

}  // namespace

std::string digest_of(const Strings& texts) {
  return std::to_string(std::hash<std::string>()(join(texts, field_end)));
}

std::string KeptResults::file_for(const Command& command) const {
  Strings parts = {command.source, digest_of(command.argv), digest_of(command.env),
                   std::to_string(::geteuid()), resolved_path(".").text};
  for (const Strings& step : command.then) parts.push_back(digest_of(step));
  return join_path(folder_, digest_of(parts));
}

std::optional<KeptResults::Entry> KeptResults::find(const Command& command) const {
  const std::string text = read_file(file_for(command), most_kept_bytes).text;
  const std::size_t digest_at = text.rfind('\0') + 1;
  if (digest_of({text.substr(0, digest_at)}) != text.substr(digest_at)) return std::nullopt;
  std::string_view rest(text.data(), digest_at);
  const auto next_field = [&] {
    std::string field(rest.substr(0, rest.find('\0')));
    rest.remove_prefix(std::min(rest.size(), field.size() + 1));
    return field;
  };
  Entry entry{.circumstances = next_field(),
              .result = {.ending = Ending::exited,
                         .code = leading_int(next_field()).value_or(1),
                         .out = next_field(),
                         .err = next_field()}};
  while (!rest.empty()) {
    const std::string path = next_field();
    if (stamp_of(path).text != next_field()) return std::nullopt;
  }
  return entry;
}

void KeptResults::keep(const Command& command, const Entry& entry,
                       const std::set<std::string>& inputs) const {
  const Process& result = entry.result;
  if (result.out.contains('\0') || result.err.contains('\0')) return;
  Strings fields = {entry.circumstances, std::to_string(result.code), result.out, result.err};
  for (const std::string& path : inputs) {
    const Stamp stamp = stamp_of(path);
    if (stamp.settled > started_) return;
    fields.push_back(path);
    fields.push_back(stamp.text);
  }
  const std::string text = join(fields, field_end) + '\0';
  ::mkdir(folder_.c_str(), 0777);
  write_atomically(file_for(command), text + digest_of({text}));
}

}  // namespace ibdetect
