#pragma once

#include <expected>
#include <map>
#include <set>

#include "checks/build/facts.h"
#include "checks/survey.h"

// Which names an installation provides: functions, macros, enum values, types and their members.
namespace ibdetect {

/// What a program that uses the names is built from.
struct Installation {
  Candidate verbs;
  std::map<Check, Candidate> companions = {};  ///< only those that link count
  bool links = true;                           ///< if not, a name need only be declared
};

/// The answers to Settings::optional_names.
struct NameFacts {
  std::set<std::string> provided;
  std::string failure;  ///< why there are none, if the compiler failed
};

/// Starts the first trial of each of the next two functions, if there are no companions.
void start_names(Survey& survey, const Candidate& verbs);
/// Sets the fate `lacks_symbols` unless it has all of --verbs-symbols. If the compiler could not
/// tell, it sets `not_judged` and returns that run.
std::optional<Process> check_required_names(Survey& survey, Installation& installation);
void probe_optional_names(Survey& survey, const Installation& installation);

/// Throws an Error if a name in the settings belongs to a library that will not be searched.
void check_owners_of_names(const Settings& settings);

}  // namespace ibdetect
