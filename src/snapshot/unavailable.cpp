// Stands in for the snapshot reader in builds that have no nlohmann-json.
#include "ibdetect/detect.h"
#include "snapshot/file.h"

namespace ibdetect {

Recording read_snapshot(const std::string& path) {
  throw Error(path +
              ": this copy of ib-detect was built without nlohmann-json, which snapshots need");
}

}  // namespace ibdetect
