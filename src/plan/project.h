#pragma once

#include <initializer_list>
#include <string>
#include <vector>

#include "checks/backend/backend.h"
#include "model/examination.h"

namespace ibdetect {

/// Gives a switch's value, such as the root of `feature`. An empty value leaves the switch out.
using Fact = std::string (*)(const Examination& seen, Feature feature);

/// One build switch of a downstream project.
struct Switch {
  enum class Kind {
    toggle,      ///< always given: whether the feature is on
    value,       ///< given when the feature is on; the user's own value wins
    proved,      ///< as `value`, but it names what we examined, so ours wins
    choice,      ///< as `value`; a user who sets this very value turns the feature on
    when_off,    ///< given when the feature is off
    if_lacking,  ///< given when the backend is on, and this part of it is not
    path_list,   ///< as `value`, and put before the user's own entries
  };
  const char* name;
  Feature feature;
  Kind kind = Kind::toggle;
  Fact fact = nullptr;
  const char* text = "";  ///< the value, where there is no fact
};

/// What a project's build asks of a backend, or of one of its parts.
struct Need {
  enum class Kind {
    linkable,  ///< the backend is off without it; a library must be named libNAME.so
    any_name,  ///< as `linkable`, but the build is given the file, so libNAME.so.N will do
    optional,  ///< as `linkable`, but only the part's own switch is off without it
  };
  Feature feature;
  const char* oldest = "";  ///< the oldest release that it takes
  Kind kind = Kind::linkable;
};

/// A row of a static table, which is what keeps its lists alive.
struct Project {
  enum class Reads { definitions, environment };
  const char* name;
  Reads reads;
  std::initializer_list<Switch> switches;
  std::initializer_list<Need> needs = {};
  GpuHabits habits = {};
  bool needs_a_backend = false;
  bool finds_verbs_itself = false;  ///< it takes search paths, not the files
  /// Set for a build that makes no PTX: the oldest CUDA architecture that it takes.
  const char* native_code_from = nullptr;

  /// Those that it has switches for, in their order there.
  [[nodiscard]] std::vector<Check> backends() const;
  /// Whether one of its switches carries all that links libibverbs.
  [[nodiscard]] bool takes_link_recipe() const;
  /// Every variable of the user's that its plan reads.
  [[nodiscard]] Strings variables() const;
};

/// It keeps folders out of every link. CMake reads the documented
/// CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES_EXCLUDE only from the environment, and this one beside it.
inline constexpr const char* link_exclusion_variable =
    "CMAKE_PLATFORM_IMPLICIT_LINK_DIRECTORIES_EXCLUDE";

/// The one project that the CMake package configures. plan/projects.h has them all.
const Project& gloo_project();

}  // namespace ibdetect
