#pragma once

#include "model/facts.h"

namespace ibdetect {

/// Runs ib-detect-traffic on the port, loading libibverbs from `library_dir` if that is given.
TrafficFacts probe_traffic(Host& host, const Settings& settings, const Selection& port,
                           const std::string& library_dir);

}  // namespace ibdetect
