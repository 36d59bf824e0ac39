#pragma once

#include "host/recording.h"
#include "model/settings.h"

namespace ibdetect {

void record_settings(const Settings& settings, Recording& recording);
/// The question in `given`, under the search settings that were recorded. Throws Error.
Settings recorded_settings(const Settings& given, const Recording& recording);

}  // namespace ibdetect
