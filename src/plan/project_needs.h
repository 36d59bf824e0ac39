#pragma once

#include <map>
#include <set>
#include <string>

#include "plan/project.h"

namespace ibdetect {

/// What a project's build makes of one backend that was found.
struct Fit {
  std::set<Feature> parts;  ///< those that it can use
  /// Against the backend as a whole, or against an optional part that is there.
  std::map<Feature, std::vector<Obstacle>> obstacles;
};

Fit fit_of(const Project& project, Check backend, const Examination& seen);

}  // namespace ibdetect
