#pragma once

#include "probe/survey.h"

namespace ibdetect {

/// Makes the surveyed host the machine where the job will run.
inline void add_this_machine(Survey& survey) {
  std::vector<Machine>(1).swap(survey.facts.machines);
  Machine& machine = survey.facts.machines[0];
  machine.given_devinfo = survey.settings.devinfo;
  machine.timeout = survey.settings.seconds();
  machine.platform = survey.facts.platform;
#ifndef IBDETECT_WITHOUT_JOBS
  for (const std::string& name : job_variables())
    machine.environment.values[name] = survey.host.env(name);
#endif
}

}  // namespace ibdetect
