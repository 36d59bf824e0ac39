#include "snapshot/record/save_file.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <cstdio>

#include "host/descriptor.h"
#include "host/files.h"
#include "support/path.h"

namespace ibdetect {
namespace {

int error_of(long result) { return result < 0 ? errno : 0; }

std::string folder_of(const std::string& path) { return or_else(parent_of(path), "."); }

int write_all(int descriptor, std::string_view content) {
  while (!content.empty()) {
    const ssize_t count = ::write(descriptor, content.data(), content.size());
    pollfd room{descriptor, POLLOUT, 0};  // an inherited pipe may be non-blocking
    if (count < 0 && (errno != EAGAIN || ::poll(&room, 1, -1) < 0)) return errno;
    content.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
  }
  return 0;
}

int append_to(const std::string& path, std::string_view content) {
  const Descriptor file(::open(path.c_str(), O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC));
  return file.is_open() ? write_all(file.get(), content) : errno;
}

/// The descriptor of this process that the path names. As in a shell, the usual names work even
/// where /dev or /proc lacks them.
std::optional<int> own_descriptor(const std::string& path) {
  const std::string folder = or_else(resolved_path(folder_of(path)).text, folder_of(path));
  const std::string name = name_of(path);
  if (folder == "/dev") {
    if (name == "stdin") return STDIN_FILENO;
    if (name == "stdout") return STDOUT_FILENO;
    if (name == "stderr") return STDERR_FILENO;
  }
  const Strings own_folders = {"/dev/fd", "/proc/self/fd", resolved_path("/proc/self/fd").text,
                               resolved_path("/proc/thread-self/fd").text};
  const auto number = leading_int(name);
  return std::ranges::contains(own_folders, folder) && std::to_string(number.value_or(0)) == name
             ? number
             : std::nullopt;
}

bool is_a_process_descriptor(const std::string& path) {
  const std::string folder = resolved_path(folder_of(path)).text;
  return folder.starts_with("/proc/") && name_of(folder) == "fd";
}

/// Gives `draft` the owner, permissions, access list and other attributes of `original`.
int copy_attributes(int original, int draft) {
  struct stat info{};
  if (::fstat(original, &info) != 0 || ::fchown(draft, info.st_uid, info.st_gid) != 0) return errno;
  ::fremovexattr(draft, "system.posix_acl_access");  // inherited from the folder, if at all
  std::string names(XATTR_LIST_MAX, '\0');
  const ssize_t length = ::flistxattr(original, names.data(), names.size());
  names.resize(static_cast<std::size_t>(std::max<ssize_t>(length, 0)));
  std::string value(XATTR_SIZE_MAX, '\0');
  for (const std::string& name : split(names, {"\0", 1})) {
    const ssize_t size = ::fgetxattr(original, name.c_str(), value.data(), value.size());
    if (size < 0 ||
        ::fsetxattr(draft, name.c_str(), value.data(), static_cast<std::size_t>(size), 0) != 0) {
      return errno;
    }
  }
  return error_of(::fchmod(draft, info.st_mode & 07777));
}

/// Writes a draft beside `path` and renames it. `original` is the file there now, if it is open.
int swap_in(const std::string& path, const Descriptor& original, std::string_view content) {
  // Process ids repeat across the nodes that share a folder, so the clock is in the name too.
  const auto now = std::chrono::system_clock::now().time_since_epoch().count();
  const std::string name = join_path(
      folder_of(path), ".ib-detect-" + std::to_string(::getpid()) + "-" + std::to_string(now));
  const Descriptor draft(::open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                                original.is_open() ? 0600 : 0666));
  if (!draft.is_open()) return errno;
  int error = original.is_open() ? copy_attributes(original.get(), draft.get()) : 0;
  if (error == 0) error = write_all(draft.get(), content);
  if (error == 0) error = error_of(::fsync(draft.get()));
  if (error == 0) error = error_of(std::rename(name.c_str(), path.c_str()));
  if (error != 0) ::unlink(name.c_str());
  return error;
}

/// The part beyond the old end goes first, so that a full disk leaves the old content whole.
int rewrite(int file, off_t old_size, std::string_view content) {
  const std::size_t overlap = std::min(content.size(), static_cast<std::size_t>(old_size));
  ::lseek(file, old_size, SEEK_SET);
  int error = write_all(file, content.substr(overlap));
  if (error == 0) error = error_of(::fsync(file));
  if (error != 0) return ::ftruncate(file, old_size) == 0 ? error : errno;
  ::lseek(file, 0, SEEK_SET);
  error = write_all(file, content.substr(0, overlap));
  if (error == 0) error = error_of(::ftruncate(file, static_cast<off_t>(content.size())));
  return error == 0 ? error_of(::fsync(file)) : error;
}

/// `path` is no link.
int save_at(const std::string& path, std::string_view content) {
  struct stat info{};
  const bool exists = ::stat(path.c_str(), &info) == 0;
  if (exists && S_ISBLK(info.st_mode)) return ENOTSUP;
  if (exists && !S_ISREG(info.st_mode)) return append_to(path, content);
  rlimit limit{};  // a write beyond it would raise SIGXFSZ, and end the process
  if (::getrlimit(RLIMIT_FSIZE, &limit) == 0 && content.size() > limit.rlim_cur) return EFBIG;
  if (!exists) return swap_in(path, Descriptor(), content);

  if ((info.st_mode & 0222) == 0) return EACCES;  // the kernel would let root write
  const Descriptor file(::open(path.c_str(), O_WRONLY | O_NOFOLLOW | O_CLOEXEC));
  if (!file.is_open()) return errno;
  if (info.st_nlink == 1) {
    // These say that the folder is closed to us, the owner or an attribute cannot be copied, or
    // the file is a mount point.
    constexpr std::array irreplaceable = {EACCES, EPERM, EROFS, EINVAL, ENOTSUP, EBUSY};
    const int error = swap_in(path, file, content);
    if (!std::ranges::contains(irreplaceable, error)) return error;
  }
  return rewrite(file.get(), info.st_size, content);
}

int make_folders_for(const std::string& path) {
  for (std::size_t slash = path.find('/', 1); slash != std::string::npos;
       slash = path.find('/', slash + 1)) {
    const std::string folder = path.substr(0, slash);
    const int error = error_of(::mkdir(folder.c_str(), 0777));
    if (error != 0 && !file_kind(folder).ok()) return error;
  }
  return 0;
}

}  // namespace

int save_file(const std::string& path, std::string_view content) {
  if (path.ends_with('/')) return EISDIR;
  if (!own_descriptor(path)) {
    // The kernel refuses a loop, and a stranger's link in a shared folder such as /tmp.
    struct stat info{};
    int error = error_of(::stat(path.c_str(), &info));
    if (error == ENOENT) error = make_folders_for(path);
    if (error != 0) return error;
  }
  // Links are followed one at a time, because one into /proc leads to a stream, not to a name.
  constexpr int most_links = 40;
  std::string step = path;
  for (int links = 0; links <= most_links; ++links) {
    if (const auto descriptor = own_descriptor(step)) return write_all(*descriptor, content);
    if (is_a_process_descriptor(step)) return append_to(step, content);
    const Answer target = link_text(step);
    if (!target.ok()) return save_at(step, content);
    step = target.text.starts_with('/') ? target.text : join_path(folder_of(step), target.text);
  }
  return ELOOP;
}

}  // namespace ibdetect
