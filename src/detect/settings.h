#pragma once

#include "host/recording.h"
#include "model/facts.h"

namespace ibdetect {

/// Checks the options and fills in what the environment says. Throws Error.
Settings resolve_settings(const Options& options);

void record_settings(const Settings& settings, Recording& recording);
/// The question in `options`, under the search settings that were recorded. Throws Error.
Settings recorded_settings(const Options& options, const Recording& recording);

}  // namespace ibdetect
