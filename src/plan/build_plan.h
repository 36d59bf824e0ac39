#pragma once

#include <string>
#include <vector>

#include "plan/project.h"

namespace ibdetect {

/// What to hand to one project's build. `flags` and the CMake package only spell it out.
struct BuildPlan {
  struct Assignment {
    std::string name;
    std::string value;
  };
  Project::Reads reads = Project::Reads::definitions;
  std::vector<Assignment> switches;
  std::vector<Feature> features_on;  ///< the backends and their parts that are on
  Strings remarks;                   ///< why a switch is off, and what else its user should know
  Strings warnings;                  ///< why the result may not run where it is meant to
  /// False if a required check did not pass, or if mode `on` cannot be honoured.
  bool succeeds = true;
};

/// `seen` must have been examined with the project's variables(). A backend that was not examined
/// gets no switch.
BuildPlan plan_build(const Project& project, const Examination& seen);

}  // namespace ibdetect
