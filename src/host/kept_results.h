#pragma once

#include <optional>
#include <set>
#include <string>

#include "host/clock.h"
#include "host/host.h"

namespace ibdetect {

/// What commands gave in earlier runs of this program, kept in a folder with one file for each.
class KeptResults {
 public:
  struct Entry {
    std::string circumstances;  ///< the caller's digest of whatever else the result rests on
    Process result;
  };

  /// Make this before any command starts, so that it can tell which inputs changed after that.
  explicit KeptResults(std::string folder) : folder_(std::move(folder)) {}

  /// Empty if nothing is kept, if the file is damaged, or if one of the inputs has changed.
  [[nodiscard]] std::optional<Entry> find(const Command& command) const;
  /// `inputs` may name folders, and paths that do not exist. Nothing is kept if one of them changed
  /// so lately that its next change could leave the same times, or if the file cannot be written.
  void keep(const Command& command, const Entry& entry, const std::set<std::string>& inputs) const;

 private:
  [[nodiscard]] std::string file_for(const Command& command) const;

  std::string folder_;
  Nanoseconds started_ = time_now(CLOCK_REALTIME);
};

std::string digest_of(const Strings& texts);

}  // namespace ibdetect
