#pragma once

#include "model/facts.h"

// The compiler judges a header and a library by building a program that makes Gloo's verbs calls.
namespace ibdetect {

Command link_command(const Compiler& compiler, const Candidate& candidate);

/// Sets the candidate's fate and detail from the ended run of link_command(). For `mixed_headers`
/// the detail is the header that the compiler took from elsewhere.
void read_link_result(Host& host, const Compiler& compiler, const Process& run,
                      Candidate& candidate);

/// Builds an empty program. If that fails, no failure says anything about libibverbs.
Command control_command(const Compiler& compiler);

}  // namespace ibdetect
