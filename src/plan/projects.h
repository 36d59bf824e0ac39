#pragma once

#include <string>
#include <vector>

#include "ibdetect/options.h"

namespace ibdetect {

/// One build switch. `feature` is ib, cuda, rocm or ipu, or a part such as cuda.nccl.
/// In `value`, {name} stands for a fact of the report; a switch whose fact is empty is left out.
struct Switch {
  enum class Kind {
    toggle,     ///< always given: whether the feature is on
    value,      ///< given when the feature is on
    choice,     ///< as `value`; a user who sets this very value turns the feature on
    when_off,   ///< given when the feature is off
    path_list,  ///< as `value`, and put before the user's own entries
  };
  const char* name;
  const char* feature;
  Kind kind = Kind::toggle;
  const char* value = "";
};

struct Project {
  const char* name;
  bool reads_environment;
  std::vector<Check> backends;    ///< it builds for one of CUDA and ROCm, the earlier one
  const char* cannot_do_without;  ///< parts, separated by spaces, that its backends need
  std::vector<Switch> switches;
  bool finds_verbs_itself = false;  ///< it takes search paths, not the files
};

const std::vector<Project>& known_projects();
/// Throws an Error that lists the known names.
const Project& find_project(const std::string& name);

}  // namespace ibdetect
