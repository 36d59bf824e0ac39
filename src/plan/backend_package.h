#pragma once

#include "plan/build_package.h"

namespace ibdetect {

/// Adds each backend's results, its targets, and the variables that steer CMake to its toolkit.
void plan_backends(const PackageQuestion& question, const Examination& seen,
                   const BuildPlan& gloos_plan, PackagePlan& plan);

/// Why the build that asks cannot compile kernels, although some other project could.
std::optional<Obstacle> obstacle_to_kernels(const Examination& seen, Check backend);

}  // namespace ibdetect
