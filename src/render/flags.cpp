#include "render/render.h"

namespace ibdetect {

std::string render_flags(const BuildPlan& plan) {
  const char* lead = plan.reads == Project::Reads::definitions ? "-D" : "";
  std::string text;
  for (const auto& [name, value] : plan.switches) {
    // Without a type, find_library() would take a linker's option in a list for a relative path.
    const bool holds_option = *lead != '\0' && value.starts_with('/') && value.contains(";-");
    text += lead + name + (holds_option ? ":STRING=" : "=") + value + "\n";
  }
  return text;
}

}  // namespace ibdetect
