#pragma once

#include <map>

#include "model/facts.h"

// librdmacm, libmlx5 and libefa. They are looked for only beside the libibverbs in `verbs`, because
// a provider works only with the libibverbs that it was built with.
namespace ibdetect {

/// Starts the link test that test_companions() will need, if any companion was asked for.
void start_companions(Host& host, const Settings& settings, const Compiler& compiler,
                      const Candidate& verbs);
/// The fate of each companion that was asked for. One whose evidence was not recorded is left out.
std::map<Check, Candidate> test_companions(Host& host, const Settings& settings,
                                           const Compiler& compiler, const Candidate& verbs);
/// The required companions that the chosen installation is known to lack, as text.
std::string lacking_companions(const Settings& settings, const BuildFacts& facts);

}  // namespace ibdetect
