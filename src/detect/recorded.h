#pragma once

#include <string>

#include "host/recording.h"
#include "model/facts.h"

// Answers that come from snapshots.
namespace ibdetect {

/// The paths, with each folder replaced by its *.json files. Throws Error if one has none.
Strings snapshot_paths(const Strings& paths);

/// The report that a live run gave. `path` is for error messages.
Report replay(const Recording& recording, const std::string& path, const Options& options);

/// The machine in a snapshot, examined for the checks that `settings` asks for.
Machine examine_target(const std::string& path, const Settings& settings);

}  // namespace ibdetect
