#include "job/plan.h"

namespace ibdetect {

std::string render_env(const JobPlan& plan) {
  std::string text;
  for (const auto& [name, value] : plan.variables) {
    text += value ? "export " + name + "=" + shell_quote(*value) + "\n" : "unset " + name + "\n";
  }
  return plan.outcome == Status::pass ? text : text + failing_script;
}

}  // namespace ibdetect
