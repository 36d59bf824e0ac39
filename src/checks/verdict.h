#pragma once

#include <vector>

#include "model/examination.h"

namespace ibdetect {

/// The checks that must pass for the transport to be enabled.
std::vector<Check> enabling_checks(const Settings& settings);
/// The checks on which `Report::outcome` depends.
std::vector<Check> deciding_checks(const Settings& settings);

/// The gate: it has each examined check judged, and says whether InfiniBand is enabled.
Examination judge(Settings settings, Facts facts);

/// True for the report of `check --peers`, which has no link test and so no verdict on a build.
bool is_only_about_the_fabric(const Report& report);

}  // namespace ibdetect
