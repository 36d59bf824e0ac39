#pragma once

#include "host/recording.h"
#include "model/facts.h"

namespace ibdetect {

/// Runs every probe on this machine, `traffic` only if the options ask for it. Throws Error.
Recording record_this_machine(const Settings& options);
/// The same for any host, under settings that are resolved already.
Recording record(Host& host, const Settings& settings);

/// A copy that holds only what is known to be public, and gives the same verdict. Throws Error if
/// there is no such copy.
Recording redact(const Recording& recording);

}  // namespace ibdetect
