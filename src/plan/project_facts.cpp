#include "plan/project_facts.h"

#include "model/checks.h"

namespace ibdetect::fact {
namespace {

Part part_of(const Examination& seen, [[maybe_unused]] Feature feature) {
  if constexpr (is_compiled(CheckInfo::Part::backends)) {
    if (feature.check != feature::infiniband.check) return whole_part(seen, feature);
  }
  const auto& verbs = seen.report.verbs;
  return verbs ? Part{verbs->version, verbs->include_dir, verbs->library} : Part{};
}

}  // namespace

std::string include_dir(const Examination& seen, Feature feature) {
  return part_of(seen, feature).include_dir;
}

std::string library(const Examination& seen, Feature feature) {
  return part_of(seen, feature).library;
}

}  // namespace ibdetect::fact
