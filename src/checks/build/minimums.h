#pragma once

#include "checks/build/facts.h"
#include "model/facts.h"

// What --verbs-min-version and --verbs-symbols ask of a candidate that links.
namespace ibdetect {

/// Sets the fate `too_old` unless the release is known to reach the minimum.
void check_release(Host& host, const Settings& settings, Candidate& candidate);

Trial symbols_trial(Host& host, const Settings& settings, const Compiler& compiler,
                    const Candidate& candidate);
/// Changes the candidate's fate unless the ended run of symbols_trial() found every name.
void read_symbols_result(const Process& run, Candidate& candidate);

}  // namespace ibdetect
