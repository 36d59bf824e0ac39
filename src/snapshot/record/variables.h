#pragma once

#include "job/plan.h"
#include "plan/build_plan.h"
#include "plan/projects.h"

namespace ibdetect {

/// What a snapshot records of the user's settings, so that any plan can be made from it.
inline Strings variables_of_every_plan() {
  Strings names = job_variables();
  for (const Project& project : known_projects()) names.append_range(project.variables());
  return names;
}

}  // namespace ibdetect
