#include "verdict/judgement.h"

namespace ibdetect {

Judgement judge_fabric(const Facts& facts, const Settings& /*settings*/) {
  Judgement judgement;
  if (facts.fabric && facts.fabric->agreed) {
    judgement.summary = "every rank has chosen the same network";
  } else {
    judgement.conclude(Status::unknown, Code::peers_needed, "no other rank was met",
                       "Start every rank with: ib-detect run --peers SHARED_FOLDER -- COMMAND");
  }
  return judgement;
}

}  // namespace ibdetect
