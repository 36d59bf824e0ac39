#pragma once

#include "model/examination.h"

namespace ibdetect {

/// Examines this machine, or the snapshots that the settings name. Throws Error.
Examination examine(const Settings& given);
/// Examines any host, under settings that are resolved already.
Examination examine(Host& host, const Settings& settings);

}  // namespace ibdetect
