#pragma once

#include <functional>
#include <string>

#include "host/recording.h"
#include "model/examination.h"
#include "model/facts.h"

// Answers that come from snapshots.
namespace ibdetect {

/// The paths, with each folder replaced by its *.json files. Throws Error if one has none.
Strings snapshot_paths(const Strings& paths);

/// Reads the files, several at a time, and passes each to `use` with its position. Returns for
/// each file the error that reading or using it gave, or an empty string. A file that needs more
/// memory than there is gets such an error too, so one bad file hides no other.
Strings read_snapshots(const Strings& files,
                       const std::function<void(std::size_t, const Recording&)>& use);

/// What a live run gave. `path` is for error messages.
Examination replay(const Recording& recording, const std::string& path, const Settings& given);

}  // namespace ibdetect
