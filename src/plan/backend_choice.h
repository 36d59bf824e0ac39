#pragma once

#include "plan/build_plan.h"

namespace ibdetect {

/// Decides which backends and parts the project gets, and says why each of the others is off.
void choose_backends(const Project& project, const Examination& seen, BuildPlan& plan);

}  // namespace ibdetect
