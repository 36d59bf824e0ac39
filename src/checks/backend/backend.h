#pragma once

#include "model/check.h"
#include "model/feature.h"

// What the checks of the GPU and IPU toolkits share.
namespace ibdetect {

namespace code {
inline constexpr Code toolkit_missing{.name = "toolkit-missing", .absence = Absence::always};
inline constexpr Code toolkit_broken{.name = "toolkit-broken"};
inline constexpr Code toolkit_part_missing{.name = "toolkit-part-missing"};
inline constexpr Code architectures_assumed{.name = "architectures-assumed"};
inline constexpr Code architecture_unsupported{.name = "architecture-unsupported",
                                               .effect = Effect::stops_backend};
inline constexpr Code gpu_left_out{.name = "gpu-left-out"};
inline constexpr Code gpu_other_vendor{.name = "gpu-other-vendor", .effect = Effect::stops_backend};
inline constexpr Code gpu_query_failed{.name = "gpu-query-failed"};
inline constexpr Code gpu_driver_missing{.name = "gpu-driver-missing",
                                         .effect = Effect::stops_backend};
}  // namespace code

/// Why a project's build would not take a backend or one of its parts, and what to do about it.
struct Obstacle {
  std::string reason;
  std::string fix;
  bool is_finding = false;  ///< it stops every project, so CMake warns of it too

  [[nodiscard]] std::string text() const { return reason + ". Fix: " + fix; }
};

struct Toolkit {
  Backend backend;
  std::string given_by;  ///< the setting that named the only root to try
  Strings broken;        ///< for each half-installed root: where, and what it lacks
  Strings missing_parts;
  bool complete = true;
  std::string user_architectures;
  Strings compiler_architectures;  ///< all that it can build; empty if it did not say
  /// The extras that the toolkit has. One that an old snapshot was never asked about
  /// is among them, so that the snapshot keeps its switches.
  Strings extras;
  std::map<Feature, Obstacle> obstacles;  ///< why an extra is missing, where the probe learnt that

  /// The compiler that CMake calls for the backend's language, where that is not Backend::compiler.
  std::string language_compiler;

  Strings enable_scripts;  ///< still to be sourced

  /// Adds the extra, unless there is an obstacle.
  void settle(Feature extra, const std::optional<Obstacle>& obstacle) {
    std::erase(extras, extra.part);
    if (obstacle) {
      obstacles.insert_or_assign(extra, *obstacle);
    } else {
      extras.emplace_back(extra.part);
    }
  }
};
using Toolkits = std::map<Check, Toolkit>;

/// The CMake package imports it as IBDetect::<name>.
struct ImportedTarget {
  std::string name;
  std::string include_dir;
  std::string libraries;
  std::string definitions = {};
};

/// What a backend's CheckInfo points to. Its probe adds an entry to Toolkits.
struct BackendInfo {
  const char* title;
  const char* root_variable;               ///< the one that a fix tells the user to set
  const char* package_root_variable = "";  ///< the one that steers CMake's own package for it
  bool is_for_gpus = false;                ///< a build takes only one such backend
  /// Adds the hardware and the architectures, after the toolkit itself has been judged.
  void (*judge)(const Toolkit& toolkit, const Facts& facts, Backend& backend, Judgement& judgement);
  /// For an extra that is a property of the toolkit, and so cannot simply be installed.
  std::optional<Obstacle> (*explain_lack)(Feature missing, const std::string& project,
                                          const Toolkit& toolkit) = nullptr;
  std::vector<ImportedTarget> (*targets)(const Backend& backend) = nullptr;
};

std::vector<Check> every_backend();
inline const BackendInfo& backend_info(Check check) { return *info_of(check).backend; }
inline const Toolkit& toolkit_of(const Facts& facts, Check check) {
  return facts.get<Toolkits>().at(check);
}

Judgement judge_backend(Check check, const Facts& facts, Backend& backend);

}  // namespace ibdetect
