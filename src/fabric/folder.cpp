#include "fabric/folder.h"

#include <sys/stat.h>

#include <cerrno>
#include <filesystem>
#include <iomanip>
#include <sstream>
#include <utility>

#include "fabric/stop.h"
#include "host/files.h"

namespace ibdetect::fabric {
namespace {

bool means_gone(int error) { return error == ENOENT || error == ESTALE; }

}  // namespace

std::string as_hex(std::uint64_t value) {
  std::ostringstream text;
  text << std::hex << std::setfill('0') << std::setw(16) << value;
  return text.str();
}

std::string meeting_prefix(const Launch& launch) {
  // FNV-1a, because std::hash may differ between builds. The number is the files' format.
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char c : "1" + launch.identity) {
    hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  }
  return "ib-detect-" + as_hex(hash) + "-";
}

std::string signature(const Rank& self) {
  return std::to_string(self.launch.rank) + "." + self.token;
}

void throw_unusable(const Rank& self, const std::string& act, const std::string& path, int error) {
  throw Stop(FabricFault::folder, rank_on(self.launch.rank, self.launch.node) + " cannot " + act +
                                      " " + path + ": " + error_text(error));
}

std::optional<Strings> list_names(const Rank& self, const std::string& folder) {
  Strings names;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    std::string name = entry->path().filename();
    if (!name.ends_with(".tmp")) names.push_back(std::move(name));
  }
  if (means_gone(error.value())) return std::nullopt;
  if (error) throw_unusable(self, "list", folder, error.value());
  return names;
}

std::optional<std::string> read_message(const Rank& self, const std::string& path,
                                        std::size_t limit) {
  struct stat info{};
  if (::lstat(path.c_str(), &info) != 0) {
    if (means_gone(errno)) return std::nullopt;
    throw_unusable(self, "read", path, errno);
  }
  if (!S_ISREG(info.st_mode)) throw_damaged(path, "it is not a regular file");
  if (std::cmp_greater(info.st_size, limit)) {
    throw_damaged(path, "it is larger than " + std::to_string(limit >> 10) + " KiB");
  }
  Answer answer = read_file(path, limit);
  if (answer.ok()) return std::move(answer.text);
  // Its writer may have removed it just now, which NFS reports as a stale handle.
  if (answer.outcome == Outcome::absent || ::access(path.c_str(), F_OK) != 0) return std::nullopt;
  throw_unusable(self, "read", path, answer.outcome == Outcome::denied ? EACCES : EIO);
}

void write_message(const Rank& self, const std::string& path, std::string_view text) {
  if (const int error = write_atomically(path, text)) throw_unusable(self, "write", path, error);
}

std::optional<FabricFacts> read_verdict(const Rank& self, const std::string& meeting) {
  const std::string path = meeting + "/verdict/facts";
  const auto text = read_message(self, path, largest_call);
  if (!text) return std::nullopt;
  return decode<FabricFacts>(*text, path);
}

FabricFacts decide(const Rank& self, const std::string& meeting, const FabricFacts& proposal) {
  // A folder cannot be renamed onto one that holds a file. Unlike a hard link, that works on
  // every shared file system.
  const std::string draft = meeting + "/in/" + signature(self) + ".tmp";
  int error = ::mkdir(draft.c_str(), 0777) == 0 ? 0 : errno;
  if (error == 0) error = write_atomically(draft + "/facts", encode(proposal));
  if (error == 0 && std::rename(draft.c_str(), (meeting + "/verdict").c_str()) != 0) error = errno;
  if (error == 0) return proposal;
  remove_tree(draft);

  // Another rank may have been first. NFS can also report an error for a rename that it has done.
  Wait wait(self, meeting, error == ENOTEMPTY || error == EEXIST ? self.for_step() : 0);
  do {
    const auto names = list_names(self, meeting);
    if (!names) break;
    if (!std::ranges::contains(*names, "verdict")) continue;
    if (const auto verdict = read_verdict(self, meeting)) return *verdict;
  } while (wait.again());
  throw_unusable(self, "write", meeting + "/verdict", error);
}

}  // namespace ibdetect::fabric
