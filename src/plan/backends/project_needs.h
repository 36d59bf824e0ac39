#pragma once

#include <map>
#include <set>
#include <string>

#include "plan/project.h"

namespace ibdetect {

/// Why a project's build would not take a backend or one of its parts, and what to do about it.
struct Obstacle {
  std::string reason;
  std::string fix;
  bool is_finding = false;  ///< it stops every project, so CMake warns of it too

  [[nodiscard]] std::string text() const { return reason + ". Fix: " + fix; }
};

/// What a project's build makes of one backend that was found.
struct Fit {
  std::set<Feature> parts;  ///< those that it can use
  /// Against the backend as a whole, or against an optional part that is there.
  std::map<Feature, std::vector<Obstacle>> obstacles;
};

Fit fit_of(const Project& project, Check backend, const Examination& seen);

}  // namespace ibdetect
