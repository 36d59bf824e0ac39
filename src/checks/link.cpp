// The check `link`: the answer of `build`, for a project that wants the library whatever the
// hardware is.
#include "checks/build/build.h"
#include "checks/survey.h"

namespace ibdetect {

constinit const CheckInfo link_check = {
    .passes_when =
        "libibverbs links; to ask for it is to ask for the library alone, and no adapter",
    .needs = Check::build,
    .wants_no_adapter = true,
    .is_slow = true,
    .probe = [](Survey& survey) { survey.probe(Check::build); },
    .judge =
        [](const Facts& facts, const Settings& settings) {
          const Judgement build = judge_build(facts, settings);
          return Judgement{.status = build.status, .summary = build.summary};
        },
};

}  // namespace ibdetect
