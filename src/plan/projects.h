#pragma once

#include <string>
#include <vector>

#include "model/examination.h"
#include "model/features.h"

namespace ibdetect {

/// Gives a switch's value, such as the root of `feature`. An empty value leaves the switch out.
using Fact = std::string (*)(const Examination& seen, Feature feature);

/// One build switch of a downstream project.
struct Switch {
  enum class Kind {
    toggle,     ///< always given: whether the feature is on
    value,      ///< given when the feature is on; the user's own value wins
    proved,     ///< as `value`, but it names a file that we tested, so ours wins
    choice,     ///< as `value`; a user who sets this very value turns the feature on
    when_off,   ///< given when the feature is off
    path_list,  ///< as `value`, and put before the user's own entries
  };
  const char* name;
  Feature feature;
  Kind kind = Kind::toggle;
  Fact fact = nullptr;
  const char* text = "";  ///< the value, where there is no fact
};

struct Project {
  enum class Reads { definitions, environment };
  const char* name;
  Reads reads;
  std::vector<Switch> switches;
  std::vector<Feature> needs = {};  ///< what it cannot build without, once that backend is on
  bool needs_a_backend = false;
  bool finds_verbs_itself = false;  ///< it takes search paths, not the files

  /// Those that it has switches for, in their order there.
  [[nodiscard]] std::vector<Check> backends() const;
  /// Every variable of the user's that its plan reads.
  [[nodiscard]] Strings variables() const;
};

const std::vector<Project>& known_projects();
/// Throws an Error that lists the known names.
const Project& find_project(const std::string& name);

}  // namespace ibdetect
