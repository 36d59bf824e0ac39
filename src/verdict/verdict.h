#pragma once

#include <vector>

#include "model/facts.h"

namespace ibdetect {

/// The checks that must pass for the transport to be enabled.
std::vector<Check> enabling_checks(const Settings& settings);
/// The checks on which `Report::outcome` depends.
std::vector<Check> deciding_checks(const Settings& settings);

Report judge(const Facts& facts, const Settings& settings);

}  // namespace ibdetect
