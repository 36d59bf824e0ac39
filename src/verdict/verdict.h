#pragma once

#include <vector>

#include "model/facts.h"

namespace ibdetect {

/// The checks that must pass for the transport to be enabled.
std::vector<Check> enabling_checks(const Settings& settings);
/// The checks on which `Report::outcome` depends.
std::vector<Check> deciding_checks(const Settings& settings);

/// `report` must be empty. Filling it in place spares the core the code that moves a Report.
void judge(const Facts& facts, const Settings& settings, Report& report);
inline Report judge(const Facts& facts, const Settings& settings) {
  Report report;
  judge(facts, settings, report);
  return report;
}

}  // namespace ibdetect
