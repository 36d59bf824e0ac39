#pragma once

#include "model/settings.h"

namespace ibdetect {

/// Checks the options and fills in what the environment says. Throws Error.
Settings resolve_settings(const Settings& given);

// Two steps of resolve_settings(), for settings that take nothing from this machine.

/// The library's caller fills in the fields directly, so each gets the check that its flag gets.
Settings checked_question(const Settings& given);
void add_implied_checks(Settings& settings);

}  // namespace ibdetect
