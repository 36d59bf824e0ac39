#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "model/facts.h"
#include "model/findings.h"

namespace ibdetect {

class Survey;
struct BackendInfo;
struct CompanionInfo;

/// All that the rest of the program knows of one check. The check's own file defines it, under the
/// name NAME_check, and ibdetect/checks.def lists the names.
struct CheckInfo {
  /// When the InfiniBand transport depends on the check.
  enum class Role { never, if_requested, in_auto_mode, always };

  const char* passes_when;
  /// The check whose failure explains this one's. It runs whenever this one does.
  std::optional<Check> needs = {};
  Role role = Role::never;
  bool looks_at_ports = false;
  bool guards_jobs = false;  ///< to require it is to ask whether a job may start on this machine
  bool is_component = true;  ///< a CMake build can ask for it
  bool wants_no_adapter = false;  ///< to ask for it is to ask about the software alone
  bool is_slow = false;           ///< its probe waits for a compiler, so the others go first
  /// The CMake variables that its probe reads from Settings::cmake. An entry may hold several.
  std::initializer_list<const char*> cmake_variables = {};
  const BackendInfo* backend = nullptr;
  const CompanionInfo* companion = nullptr;

  /// Set for a check that is in every report. Says whether it runs though nobody named it.
  bool (*runs_unasked)(const Settings& settings) = nullptr;
  /// Throws an Error if the settings of a live run do not fit together.
  void (*validate)(const Settings& settings) = nullptr;
  /// Whether other settings require it.
  bool (*is_implied)(const Settings& settings) = nullptr;
  /// Starts the commands that the probe will probably need, so that they run beside other work. It
  /// is called before the compiler is described, and again after. A wrong guess costs only time.
  void (*start)(Survey& survey) = nullptr;
  void (*probe)(Survey& survey) = nullptr;

  // A check has one of these two, unless it is a backend. They are pure functions.
  Judgement (*judge)(const Facts& facts, const Settings& settings) = nullptr;
  /// It is called for each machine where the job may run, and the worst judgement counts.
  Judgement (*judge_machine)(const Facts& facts, const Machine& machine,
                             const Settings& settings) = nullptr;
  /// Fills in the check's own members of the report, after every check has been judged.
  void (*describe)(const Facts& facts, const Settings& settings, Report& report) = nullptr;

  [[nodiscard]] bool is_standard() const { return runs_unasked != nullptr; }
};

#define IBDETECT_CHECK(name) extern const CheckInfo name##_check;
#include "ibdetect/checks.def"

inline constexpr std::array every_check = {
#define IBDETECT_CHECK(name) Check::name,
#include "ibdetect/checks.def"
};

const CheckInfo& info_of(Check check);
/// Whether `upper` is `base`, or needs it, however indirectly.
bool rests_on(Check upper, Check base);

Strings check_names();
/// Throws an Error that names `source`, the flag or variable that held the list.
std::vector<Check> parse_checks(const std::string& list, const std::string& source);

}  // namespace ibdetect
