#pragma once

#include "host/live_host.h"
#include "model/examination.h"

// The answers that rest on snapshots. A program links either src/snapshot/, which gives them, or
// without_snapshots.cpp, which refuses both.
namespace ibdetect {

/// What the machine in the snapshot `given.replay` gave. Throws Error.
Examination replay_file(const Settings& given);

/// Takes the software from `host`, and the machines from the snapshots in `settings.target`.
/// Throws Error.
Examination examine_for_targets(LiveHost& host, const Settings& settings);

}  // namespace ibdetect
