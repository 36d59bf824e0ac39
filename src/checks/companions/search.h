#pragma once

#include <map>

#include "checks/build/facts.h"
#include "checks/survey.h"

// librdmacm, libmlx5 and their kin. They are looked for only beside the libibverbs in `verbs`,
// because a provider works only with the libibverbs that it was built with.
namespace ibdetect {

/// A library that rdma-core installs beside libibverbs.
struct CompanionInfo {
  const char* library;  ///< without ".so"
  const char* header;
  const char* further_headers = "";  ///< in which a name counts too, separated by spaces
  const char* function;              ///< the one that its link test takes
  const char* prefixes;              ///< of its names, in lower case and separated by spaces
  // The packages that it needs besides those of libibverbs.
  const char* debian;
  const char* redhat;
  const char* suse;
};

bool asks_for_a_companion(const Settings& settings);
/// Starts the link test that test_companions() will need, if any companion was asked for.
void start_companions(Survey& survey, const Candidate& verbs);
/// The fate of each companion that was asked for. One whose evidence was not recorded is left out.
std::map<Check, Candidate> test_companions(Survey& survey, const Candidate& verbs);
/// Takes back the choice of an installation that is known to lack a required companion, since a
/// later one may have everything. The first such choice is kept in `first_passed_over`.
void pass_over_if_lacking(const Settings& settings, BuildFacts& facts,
                          BuildFacts& first_passed_over);

}  // namespace ibdetect
