#pragma once

#include <array>
#include <string>
#include <vector>

#include "ibdetect/report.h"
#include "support/text.h"

// The rows of ibdetect/checks.def as data. That file explains each column.
namespace ibdetect {

struct CheckInfo {
  enum class Subject { software, machine, backend };
  enum class Runs { always, on_request };
  enum class Role { always, in_auto_mode, if_requested, never };
  enum class Part { core, companions, backends, jobs };

  Check check;
  const char* name;
  Subject subject;
  Runs runs;
  Check needs;
  Role role;
  Part part;
  const char* passes_when;

  [[nodiscard]] constexpr bool is_standard() const { return runs == Runs::always; }
};

inline constexpr std::array check_table = {
#define IBDETECT_CHECK(name, subject, runs, needs, role, part, passes_when)   \
  CheckInfo{Check::name,           #name,        CheckInfo::Subject::subject, \
            CheckInfo::Runs::runs, Check::needs, CheckInfo::Role::role,       \
            CheckInfo::Part::part, passes_when},
#include "ibdetect/checks.def"
};

struct BackendInfo {
  Check check;
  const char* title;
  const char* root_variable;
  const char* package_root_variable;  ///< empty if CMake has no package to steer
};

inline constexpr std::array backend_table = {
#define IBDETECT_BACKEND(name, part, ...) BackendInfo{Check::name, __VA_ARGS__},
#include "ibdetect/checks.def"
};

constexpr const CheckInfo& info_of(Check check) {
  return check_table.at(static_cast<std::size_t>(check));
}
/// Throws std::logic_error for a check that is no backend.
const BackendInfo& backend_info(Check check);

/// Whether `upper` is `base`, or needs it, however indirectly.
constexpr bool rests_on(Check upper, Check base) {
  while (upper != base && info_of(upper).needs != upper) upper = info_of(upper).needs;
  return upper == base;
}

/// False for the parts that a FetchContent user did not ask for, and so did not compile.
constexpr bool is_compiled([[maybe_unused]] CheckInfo::Part part) {
#ifdef IBDETECT_WITHOUT_COMPANIONS
  if (part == CheckInfo::Part::companions) return false;
#endif
#ifdef IBDETECT_WITHOUT_BACKENDS
  if (part == CheckInfo::Part::backends) return false;
#endif
#ifdef IBDETECT_WITHOUT_JOBS
  if (part == CheckInfo::Part::jobs) return false;
#endif
  return true;
}
constexpr bool is_compiled(Check check) { return is_compiled(info_of(check).part); }

/// True in the program that a FetchContent user compiles. It lacks the folders named library.
#ifdef IBDETECT_ONLY_FOR_CMAKE
inline constexpr bool serves_only_cmake = true;
#else
inline constexpr bool serves_only_cmake = false;
#endif

/// True for the report of `check --peers`, which has no link test and so no verdict on a build.
inline bool is_only_about_the_fabric(const Report& report) {
  return report.status(Check::fabric) != Status::skipped &&
         report.status(Check::build) == Status::skipped;
}

std::vector<Check> every_check();
Strings check_names();
/// Throws an Error that names `source`, the flag or variable that held the list.
std::vector<Check> parse_checks(const std::string& list, const std::string& source);

}  // namespace ibdetect
