#pragma once

#include "model/facts.h"

namespace ibdetect {

/// The first Gloo that has both headers and a library, in the order used for libibverbs.
GlooFacts probe_gloo(Host& host, const Settings& settings, const Compiler& compiler);

}  // namespace ibdetect
