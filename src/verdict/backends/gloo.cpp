#include "verdict/fixes.h"
#include "verdict/judgement.h"

namespace ibdetect {

Judgement judge_gloo(const Facts& facts, const Settings& /*settings*/) {
  Judgement judgement;
  const auto& gloo = facts.gloo.gloo;
  if (!facts.gloo.complete && !(gloo && gloo->has_ibverbs)) {
    judgement.conclude_unrecorded("the search for Gloo");
  } else if (!gloo) {
    const std::string& headers = facts.gloo.headers_only;
    judgement.conclude(Status::fail, Code::gloo_missing,
                       headers.empty()
                           ? "no installed Gloo was found"
                           : "Gloo has headers in " + headers + " but no usable library",
                       install_command(facts.platform, Package::gloo) +
                           "  # or add its prefix to CMAKE_PREFIX_PATH");
  } else if (!gloo->has_ibverbs) {
    judgement.conclude(Status::fail, Code::gloo_no_ibverbs,
                       gloo->library + " was built without the ibverbs transport",
                       "Rebuild Gloo with the switches that `ib-detect flags gloo` prints.");
  } else {
    judgement.summary = gloo->library + " has the ibverbs transport";
    if (gloo->has_unbound_buffers) return judgement;
    judgement.note(Severity::warning, Code::gloo_old,
                   "this Gloo is the older kind: over ibverbs only the class algorithms, such as "
                   "AllreduceRing, work, and gloo::allreduce() and its kin throw",
                   "Use the class algorithms, or a Gloo from May 2025 or later.");
  }
  return judgement;
}

}  // namespace ibdetect
