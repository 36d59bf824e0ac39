#pragma once

#include "probe/survey.h"

namespace ibdetect {

/// Fills in where ib-detect-traffic is, and how to start it. It is where the settings say, else
/// beside the running program, else on PATH.
void find_traffic_program(Survey& survey, TrafficFacts& facts);

}  // namespace ibdetect
