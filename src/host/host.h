#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "support/text.h"

namespace ibdetect {

/// What can be asked of a machine. Snapshots store each answer under its query and subject.
enum class Query {
  system,     ///< arch, hostname, cwd, program (the running one) or memlock
  env,        ///< a variable's value
  env_set,    ///< whether it is set, for variables whose values are private
  kind,       ///< the name of its FileKind; follows links
  link,       ///< a symbolic link's text
  real_path,  ///< the path with every link resolved
  access,     ///< whether this user may read and write it
  list,       ///< the sorted names, one a line, that match the subject DIR/PREFIX*
  text,       ///< a small file
  head,       ///< a file's first 20 bytes
  lines,      ///< the lines that hold any needle; the subject is "NEEDLE|NEEDLE PATH"
  search,     ///< the needles that a file, or a library's symbols, hold; the subject is as above
};
inline constexpr std::size_t query_count = static_cast<std::size_t>(Query::search) + 1;

enum class Outcome { ok, absent, denied, failed, unrecorded };

struct Answer {
  Outcome outcome = Outcome::unrecorded;
  std::string text;

  [[nodiscard]] bool ok() const { return outcome == Outcome::ok; }
};

/// `large` is a file above 16 MiB, and `none` is also the kind of what could not be looked at.
enum class FileKind { none, dir, file, program, large, special };
/// Snapshots store this name, so it never changes.
const char* to_string(FileKind kind);

struct Command {
  /// What the run is for. Snapshots file it under this, so `argv` may change between releases.
  std::string key;
  Strings argv;      ///< the first is a full path
  Strings env = {};  ///< NAME=value, over the inherited environment
  /// Run with a private TMPDIR, in which "<scratch>/" in an argument names a file.
  bool scratch = false;
  std::string source = {};  ///< written to <scratch>/`source_name` first, if not empty
  /// Further programs with their arguments. Each runs in the same scratch folder, with a deadline
  /// of its own, if the one before it succeeded. Their outputs are joined.
  std::vector<Strings> then = {};
  int patience = 1;  ///< how many times the usual deadline it gets
  const char* source_name = "source";
};

enum class Ending { exited, signalled, timed_out, flooded, not_started, unrecorded };

struct Process {
  Ending ending = Ending::unrecorded;
  int code = 0;  ///< the exit status or the signal
  std::string out = {};
  std::string err = {};     ///< when not started, the reason
  Strings make_rules = {};  ///< the files <scratch>/*.d that it wrote; snapshots leave them out

  [[nodiscard]] bool succeeded() const { return ending == Ending::exited && code == 0; }
};

/// The only way to a machine: live, being recorded, or replayed.
class Host {
 public:
  Host() = default;
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;
  virtual ~Host() = default;

  virtual Answer answer(Query query, const std::string& subject) = 0;
  /// Runs the command to its end or deadline, once for each key.
  virtual const Process& run(const Command& command) = 0;
  /// A hint that run() will probably follow, so that commands overlap.
  virtual void start(const Command& /*command*/) {}

  Answer ask(Query query, const std::string& subject);

  // Each of these gives an empty result where there is no answer.
  std::string system(const std::string& name) { return ask(Query::system, name).text; }
  std::string env(const std::string& name) { return ask(Query::env, name).text; }
  bool env_set(const std::string& name) { return ask(Query::env_set, name).ok(); }
  FileKind kind(const std::string& path);
  bool exists(const std::string& path) { return kind(path) != FileKind::none; }
  bool is_dir(const std::string& path) { return kind(path) == FileKind::dir; }
  bool is_file(const std::string& path);
  std::string link(const std::string& path) { return ask(Query::link, path).text; }
  std::string real_path(const std::string& path) { return ask(Query::real_path, path).text; }
  Strings list(const std::string& dir, const std::string& prefix = {});
  /// The full paths of what list() gives, last first, so that the highest version leads.
  Strings newest_first(const std::string& dir, const std::string& prefix);
  std::string value(const std::string& path);
  std::string lines(const std::string& path, const Strings& needles);
  Strings search(const std::string& path, const Strings& needles);

  /// A tidy absolute path; a relative one starts at the working directory.
  std::string absolute(const std::string& path);
  /// The absolute entries of a variable such as PATH. Empty entries are ignored.
  Strings path_list(const std::string& variable);
  /// The full path of a program, which is looked up on PATH unless it has a slash.
  std::string find_program(const std::string& name);

 private:
  friend class EvidenceScope;
  std::size_t gaps_ = 0;
};

/// Counts the questions that get no answer while it lives, as opposed to the answer "absent".
/// A search with such a gap cannot conclude that something is missing.
class EvidenceScope {
 public:
  explicit EvidenceScope(Host& host) : host_(host), earlier_gaps_(host.gaps_) {}

  [[nodiscard]] std::size_t gaps() const { return host_.gaps_ - earlier_gaps_; }
  [[nodiscard]] bool is_complete() const { return gaps() == 0; }
  /// Hides the gaps so far from every scope, and says whether there were any. It is for questions
  /// that an older snapshot lacks, and that its verdict did without.
  bool forgive_gaps() { return std::exchange(host_.gaps_, earlier_gaps_) != earlier_gaps_; }

 private:
  Host& host_;
  std::size_t earlier_gaps_;
};

}  // namespace ibdetect
