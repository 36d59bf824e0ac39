#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/examination.h"

namespace ibdetect {

/// The environment in which to start a job. `env` prints it, and `run` applies it.
struct JobPlan {
  struct Variable {
    std::string name;
    std::optional<std::string> value;  ///< empty to unset it
  };
  std::vector<Variable> variables;
  Strings remarks;
  bool may_start = true;
};

/// Every variable of the user's that plan_job() reads.
Strings job_variables();
/// `seen` must have been examined with job_variables().
JobPlan plan_job(const Examination& seen);

}  // namespace ibdetect
