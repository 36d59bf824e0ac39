#include "render/render.h"

namespace ibdetect {

std::string render_flags(const BuildPlan& plan) {
  const char* lead = plan.reads == Project::Reads::definitions ? "-D" : "";
  std::string text;
  for (const auto& [name, value] : plan.switches) text += lead + name + "=" + value + "\n";
  return text;
}

}  // namespace ibdetect
