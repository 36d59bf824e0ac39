#pragma once

#include <ctime>
#include <map>
#include <string>

#include "host/host.h"

namespace ibdetect {

/// The paths on which a command's answer rests. KeptRuns fills in their stamps.
using Inputs = std::map<std::string, std::string>;

/// What commands printed on standard error in earlier runs of this program, kept in one file. The
/// whole file is ignored if it is damaged, or if the user, the working directory, the environment
/// or any of the commands' inputs has changed.
class KeptRuns {
 public:
  /// Make this before any command starts, so that it can tell which inputs changed after that.
  explicit KeptRuns(const std::string& folder);

  /// Null if the command is not kept.
  [[nodiscard]] const std::string* find(const Command& command) const;
  /// `inputs` may name folders, and paths that do not exist. Nothing is kept if one of them changed
  /// so lately that its next change could leave the same times, or if the file cannot be written.
  void keep(const Command& command, const std::string& output, Inputs inputs);
  void forget(const Command& command);

 private:
  using Table = std::map<std::string, std::string>;

  bool load();
  void save() const;

  std::string path_;
  std::string circumstances_;
  timespec started_{};
  Table stamps_;   ///< by path
  Table outputs_;  ///< by the command's digest
};

}  // namespace ibdetect
