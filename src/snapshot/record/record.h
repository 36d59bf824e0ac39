#pragma once

#include <array>

#include "host/recording.h"
#include "model/facts.h"

namespace ibdetect {

/// The variables that name the user. No probe needs them; a snapshot holds them for redact().
inline constexpr std::array<const char*, 3> user_variables = {"USER", "LOGNAME", "SUDO_USER"};

/// Runs every probe on this machine, `traffic` only if the options ask for it. Throws Error.
Recording record_this_machine(const Settings& options);
/// The same for any host, under settings that are resolved already.
Recording record(Host& host, const Settings& settings);

/// A copy that holds only what is known to be public, and gives the same verdict. Throws Error if
/// there is no such copy.
Recording redact(const Recording& recording);

}  // namespace ibdetect
