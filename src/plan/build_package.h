#pragma once

#include <string>
#include <vector>

#include "plan/build_plan.h"
#include "plan/build_question.h"

namespace ibdetect {

/// Everything that find_package(IBDetect) sets, makes, says and stops for.
struct PackagePlan {
  using Assignments = std::vector<BuildPlan::Assignment>;

  /// What becomes of the report's own account of what went wrong.
  enum class Trouble { ignored, warns, not_found, stops };

  Assignments results;     ///< the IBDetect_* variables
  Assignments steering;    ///< variables that lead CMake's own searches to the toolkits found
  Assignments remembered;  ///< internal cache entries, for the next configure run
  Strings targets;         ///< each is imported as IBDetect::<name>
  /// For each target: <name>.include_dir, <name>.libraries and <name>.definitions.
  Assignments target_properties;
  Strings macros;  ///< of IBDetect::config, each as NAME=0 or NAME=1
  std::string config_libraries;
  /// The folder of a libibverbs that is not the system's. An installed library names such a
  /// libibverbs by its full path.
  std::string private_verbs_dir;
  std::string run_path;  ///< as in Verbs
  Strings snapshots;     ///< a change in one of these calls for a new configure run
  Strings memory;        ///< for the next call's question

  bool is_about_transport = true;  ///< the status line then starts with the verdict
  Strings status;                  ///< the clauses of the one status line
  Strings warnings;
  Strings unmet;  ///< reasons, beside the report's, why the package is not found
  Trouble trouble = Trouble::ignored;

  // For ibdetect_check()
  Assignments names;  ///< each is 1 or empty
  std::string names_status;
  std::string chosen;  ///< the installation, in a few words

  // For ibdetect_configure_gloo()
  Assignments gloo_switches;
  Strings gloo_macros;  ///< as `macros`, with the backends as that Gloo is built
  Strings gloo_remarks;
  bool gloo_stops = false;

  /// Sets IBDetect_<name>.
  void add_result(const std::string& name, const std::string& value);
  void add_truth(const std::string& name, bool value);
  void add_part_results(const std::string& name, const Part& part);
  void add_target(const ImportedTarget& target);
};

/// `seen` must have been examined under the question's settings.
PackagePlan plan_package(const PackageQuestion& question, const Examination& seen);

/// Adds the answers about optional names. Throws an Error if the compiler could not give them.
void plan_names(const std::vector<NameQuestion>& questions, const Examination& seen,
                PackagePlan& plan);

/// IBDETECT_HAVE_IBVERBS, and then one for each backend.
Strings macro_names();

/// Words the advice in a report's text as the switches of a cmake command.
std::string with_cmake_switches(std::string text);

}  // namespace ibdetect
