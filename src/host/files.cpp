#include "host/files.h"

#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <system_error>

#include "host/clock.h"
#include "host/descriptor.h"
#include "host/symbols.h"

namespace ibdetect {
namespace {

constexpr std::size_t large_file_bytes = std::size_t{16} << 20;

/// Passes the file to `consume` piece by piece, until that returns false. With
/// `only_symbols`, a shared library gives only the names of its dynamic symbols.
template <class Consume>
Answer read_pieces(const std::string& path, std::size_t limit, Consume consume,
                   bool only_symbols = false) {
  struct stat info{};
  if (::stat(path.c_str(), &info) != 0) return answer_for(errno);
  if (!S_ISREG(info.st_mode)) return {Outcome::absent, {}};
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file.is_open()) return answer_for(errno);
  if (const auto names = only_symbols ? dynamic_symbol_names(file.get()) : std::nullopt) {
    if (names->size == 0 || ::lseek(file.get(), static_cast<off_t>(names->offset), SEEK_SET) < 0)
      return {Outcome::absent, {}};
    limit = std::min(limit, names->size);
  }
  std::array<char, 65536> buffer;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  while (limit > 0) {
    const ssize_t count = ::read(file.get(), buffer.data(), std::min(limit, buffer.size()));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return answer_for(errno);
    const std::string_view piece(buffer.data(), static_cast<std::size_t>(count));
    if (piece.empty() || !consume(piece)) break;
    limit -= piece.size();
  }
  return {Outcome::ok, {}};
}

/// As contains(), but several times faster in a long text.
bool holds(std::string_view text, const std::string& needle) {
  return ::memmem(text.data(), text.size(), needle.data(), needle.size()) != nullptr;
}

/// Appends the lines of `text` that hold a needle, in their order.
void keep_matches(std::string_view text, const Strings& needles, std::string& kept) {
  const auto is_in_text = [&](const std::string& needle) { return holds(text, needle); };
  if (!std::ranges::any_of(needles, is_in_text)) return;
  while (!text.empty()) {
    const std::string_view line = next_line(text);
    const auto is_in_line = [&](const std::string& needle) { return line.contains(needle); };
    if (std::ranges::any_of(needles, is_in_line)) kept.append(line).append("\n");
  }
}

}  // namespace

std::string error_text(int error) { return std::generic_category().message(error); }

Answer answer_for(int error) {
  switch (error) {
    case ENOENT:
    case ENOTDIR:
    case ELOOP:
    case ENAMETOOLONG:
    case EINVAL: return {Outcome::absent, {}};  // also how sysfs says "empty"
    case EACCES:
    case EPERM: return {Outcome::denied, {}};
    default: return {Outcome::failed, {}};
  }
}

Answer file_kind(const std::string& path) {
  struct stat info{};
  if (::stat(path.c_str(), &info) != 0) return answer_for(errno);
  FileKind kind = (info.st_mode & 0111) != 0 ? FileKind::program : FileKind::file;
  if (std::cmp_greater(info.st_size, large_file_bytes)) kind = FileKind::large;
  if (!S_ISREG(info.st_mode)) kind = S_ISDIR(info.st_mode) ? FileKind::dir : FileKind::special;
  return {Outcome::ok, to_string(kind)};
}

Answer link_text(const std::string& path) {
  std::array<char, PATH_MAX> buffer{};
  const ssize_t length = ::readlink(path.c_str(), buffer.data(), buffer.size() - 1);
  return length < 0 ? answer_for(errno) : Answer{Outcome::ok, buffer.data()};
}

Answer resolved_path(const std::string& path) {
  std::array<char, PATH_MAX> buffer{};
  if (::realpath(path.c_str(), buffer.data()) == nullptr) return answer_for(errno);
  return {Outcome::ok, buffer.data()};
}

Answer list_directory(const std::string& path, std::string_view prefix) {
  DIR* directory = ::opendir(path.c_str());
  if (directory == nullptr) return answer_for(errno);
  Strings names;
  while (const dirent* entry = ::readdir(directory)) {
    const std::string_view name = entry->d_name;
    if (name.starts_with(prefix) && name != "." && name != "..") names.emplace_back(name);
  }
  ::closedir(directory);
  sort_naturally(names);
  return {Outcome::ok, join(names, "\n")};
}

Answer read_file(const std::string& path, std::size_t limit) {
  std::string text;
  Answer result = read_pieces(path, limit, [&](std::string_view piece) {
    text += piece;
    return true;
  });
  if (result.ok()) result.text = std::move(text);
  return result;
}

Answer matching_lines(const std::string& path, const Strings& needles) {
  constexpr std::size_t most_kept = 65536;
  std::string pending;
  std::string kept;
  Answer result = read_pieces(path, large_file_bytes, [&](std::string_view piece) {
    pending += piece;
    const std::size_t whole_lines = pending.rfind('\n') + 1;
    keep_matches(std::string_view(pending).substr(0, whole_lines), needles, kept);
    pending.erase(0, whole_lines);
    return kept.size() < most_kept && pending.size() < most_kept;
  });
  keep_matches(pending, needles, kept);
  if (result.ok()) result.text = std::move(kept);
  return result;
}

Answer needles_found(const std::string& path, const Strings& needles) {
  constexpr std::size_t most_read = std::size_t{1} << 30;
  constexpr std::size_t overlap = 256;
  std::string window;
  Strings found;
  Answer result = read_pieces(
      path, most_read,
      [&](std::string_view piece) {
        window.erase(0, window.size() - std::min(window.size(), overlap));
        window += piece;
        for (const std::string& needle : needles) {
          if (holds(window, needle)) add_once(found, needle);
        }
        return found.size() < needles.size();
      },
      /*only_symbols=*/true);
  if (result.ok()) result.text = join(found, "\n");
  return result;
}

int write_to(const std::string& path, const char* mode, std::string_view content) {
  std::FILE* file = std::fopen(path.c_str(), mode);
  if (file == nullptr) return errno;
  const bool written = std::fwrite(content.data(), 1, content.size(), file) == content.size();
  return std::fclose(file) == 0 && written ? 0 : errno;
}

int write_atomically(const std::string& path, std::string_view content) {
  rlimit limit{};  // a write beyond it would raise SIGXFSZ, and end the process
  if (::getrlimit(RLIMIT_FSIZE, &limit) == 0 && content.size() > limit.rlim_cur) return EFBIG;
  // Process ids repeat across the nodes that share a folder, so the clock is in the name too.
  const auto now = time_now(CLOCK_REALTIME);
  const std::string draft =
      path + "." + std::to_string(::getpid()) + "-" + std::to_string(now) + ".tmp";
  int error = write_to(draft, "wxe", content);
  if (error == 0 && std::rename(draft.c_str(), path.c_str()) != 0) error = errno;
  if (error != 0) ::unlink(draft.c_str());
  return error;
}

void remove_tree(const std::string& path) {
  const auto remove_entry = [](const char* entry, const struct stat*, int, FTW*) {
    return std::remove(entry);
  };
  ::nftw(path.c_str(), remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

}  // namespace ibdetect
