#pragma once

#include "cli/arguments.h"

namespace ibdetect {

/// Writes the config header and the pkg-config file, or leaves them as they are if it fails.
int run_configure(Invocation call);

}  // namespace ibdetect
