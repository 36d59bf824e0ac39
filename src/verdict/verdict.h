#pragma once

#include <vector>

#include "model/facts.h"

namespace ibdetect {

/// The checks on which `Report::outcome` depends.
std::vector<Check> deciding_checks(const Settings& settings);

Report judge(const Facts& facts, const Settings& settings);

}  // namespace ibdetect
