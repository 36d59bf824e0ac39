#pragma once

#include "checks/survey.h"

// The check `traffic`: an RDMA write crosses a loopback connection.
namespace ibdetect {

namespace code {
inline constexpr Code traffic_failed{.name = "traffic-failed", .effect = Effect::warns_jobs};
inline constexpr Code traffic_unavailable{.name = "traffic-unavailable",
                                          .effect = Effect::warns_jobs};
}  // namespace code

struct TrafficFacts {
  std::string program;  ///< empty if there is none
  Strings env;          ///< with which it loads the right libibverbs
  Selection place;      ///< where it ran
  Process run;
};

/// Fills in where ib-detect-traffic is, and how to start it. It is where the settings say, else
/// beside the running program, else on PATH.
void find_traffic_program(Survey& survey, TrafficFacts& facts);

Judgement judge_traffic(const Facts& facts, const Machine& machine, const Settings& settings);

}  // namespace ibdetect
