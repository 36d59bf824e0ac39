#pragma once

#include "job/plan.h"
#include "plan/build_plan.h"
#include "plan/projects.h"

namespace ibdetect {

/// Adds all that some plan reads or tries, so that any plan can be made from a snapshot.
inline void ask_for_every_plan(Settings& settings) {
  settings.plan_variables = job_variables();
  for (const Project& project : known_projects())
    settings.plan_variables.append_range(project.variables());
  settings.habits = {.needs_cuda_cxx20 = true, .calls_hipcc = true, .loads_rocm_libraries = true};
}

}  // namespace ibdetect
