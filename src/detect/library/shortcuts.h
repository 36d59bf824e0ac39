#pragma once

#include <vector>

#include "probe/survey.h"

// The ways to an answer under Options::stop_early, which is --quiet.
namespace ibdetect {

/// The --quiet shortcut: it examines one check at a time, and stops at the first that fails the
/// outcome. Devices come first if ibv_devinfo has answered already, and otherwise last.
void examine_until_one_fails(Survey& survey, std::vector<Check> checks);

/// The shortest way under --quiet, which runs neither the compiler nor pkg-config. They could only
/// reveal a cross build, or another ibv_devinfo, and none can list a device that the kernel lacks.
bool fails_for_want_of_a_device(Survey& survey);

}  // namespace ibdetect
