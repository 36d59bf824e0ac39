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
  bool uses_rdma = false;  ///< whether PyTorch is told to use Gloo's ibverbs transport
  std::string choice;      ///< one line that says what the job will use; empty if there is no job
  std::string obstacle;    ///< why the job must not start, apart from a required check
  Strings warnings;
  /// `pass` if the job may start. Otherwise it says whether it is known that it would fail.
  Status outcome = Status::pass;
};

/// `seen` must have been examined with job_variables().
JobPlan plan_job(const Examination& seen);

/// eval discards our exit status and takes that of the last line, so this is how `env` fails.
inline constexpr const char* failing_script = "false\n";

/// The plan as lines for a shell.
std::string render_env(const JobPlan& plan);

}  // namespace ibdetect
