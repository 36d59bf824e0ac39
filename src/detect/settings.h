#pragma once

#include "host/recording.h"
#include "model/facts.h"

namespace ibdetect {

/// Checks the options and fills in what the environment says. Throws Error.
Settings resolve_settings(const Settings& given);

void record_settings(const Settings& settings, Recording& recording);
/// The question in `given`, under the search settings that were recorded. Throws Error.
Settings recorded_settings(const Settings& given, const Recording& recording);

}  // namespace ibdetect
