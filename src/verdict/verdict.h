#pragma once

#include <vector>

#include "model/facts.h"

namespace ibdetect {

/// The checks that must pass for the transport to be enabled.
std::vector<Check> enabling_checks(const Settings& settings);
/// The checks on which `Report::outcome` depends.
std::vector<Check> deciding_checks(const Settings& settings);

void judge(const Facts& facts, const Settings& settings, Report& report);
inline Report judge(const Facts& facts, const Settings& settings) {
  Report report;
  judge(facts, settings, report);
  return report;
}

}  // namespace ibdetect
