#pragma once

#include <functional>

#include "model/facts.h"

namespace ibdetect {

/// Whether a host's own devices and GPUs are examined.
enum class Hardware { unless_cross, always, never };

/// Runs the probes that the settings call for, overlapping the slow ones.
Facts gather(Host& host, const Settings& settings, Hardware hardware,
             std::function<std::vector<Machine>()> targets = {});

}  // namespace ibdetect
