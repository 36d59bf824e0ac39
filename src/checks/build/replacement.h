#pragma once

#include "checks/build/facts.h"
#include "checks/survey.h"

namespace ibdetect {

/// Looks in LD_LIBRARY_PATH for a library that the loader would take in place of a chosen one, and
/// that lacks its symbols. The link recipe is then made to beat that variable. Where it cannot be,
/// the choice of that library is taken back.
void guard_against_replacement(Survey& survey, BuildFacts& facts);

}  // namespace ibdetect
