#pragma once

#include "probe/survey.h"

namespace ibdetect {

/// Where ib-detect-traffic is: as given, else beside the running program, else on PATH. Empty if
/// there is none.
std::string find_traffic_program(Host& host, const Settings& settings);

}  // namespace ibdetect
