#pragma once

#include <functional>

#include "cluster/comparison.h"
#include "model/settings.h"

namespace ibdetect {

/// Called with the files done and their total, from one thread at a time.
using Progress = std::function<void(std::size_t, std::size_t)>;

/// Replays each snapshot, or folder of them, and keeps only its profile and its endpoints. A bad
/// file is listed in the result and hides no other. Throws Error for bad options.
Comparison compare_snapshots(const Strings& paths, const Settings& options,
                             const Progress& progress);

}  // namespace ibdetect
