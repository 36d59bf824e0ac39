// Stands in for the snapshot reader in builds that have no nlohmann-json.
#include "detect/snapshots.h"
#include "ibdetect/detect.h"

namespace ibdetect {
namespace {

[[noreturn]] void refuse_snapshot(const std::string& path) {
  throw Error(path +
              ": this copy of ib-detect was built without nlohmann-json, which snapshots need");
}

}  // namespace

Examination replay_file(const Settings& given) { refuse_snapshot(given.replay); }

Examination examine_for_targets(LiveHost& /*host*/, const Settings& settings) {
  refuse_snapshot(settings.target[0]);
}

}  // namespace ibdetect
