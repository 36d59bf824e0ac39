#pragma once

#include "checks/build/facts.h"
#include "checks/survey.h"

// The compiler judges a header and a library by building a program that makes Gloo's verbs calls.
namespace ibdetect {

inline constexpr const char* verbs_header = "infiniband/verbs.h";

Trial link_trial(const Compiler& compiler, const Candidate& candidate);

/// Builds `source` with the candidate's headers, and links `libraries` before the candidate's own.
Trial link_trial_of(const Compiler& compiler, const Candidate& candidate,
                    const std::string& purpose, const std::string& source, Strings libraries);
/// Compiles `source` with those headers, and makes nothing of it.
Trial syntax_trial_of(const Compiler& compiler, const std::string& include_dir,
                      const std::string& source);
std::string include_lines(const Strings& headers);

/// Rejects a file that a compiler would hang on, or would link into a program that cannot work.
/// Any other file is `not_judged`.
Candidate inspect_library(Host& host, Source source, const std::string& path);
/// Sets the candidate's fate if `header` is not fit for a compiler, and says whether it is.
bool inspect_header(Host& host, const std::string& header, Candidate& candidate);
/// A package's absolute links point into its own root, which here is the sysroot.
std::string follow_inside(Host& host, const std::string& sysroot, const std::string& path);

/// Sets the candidate's fate and detail from the ended run of a link test. For `mixed_headers`
/// the detail is the header that the compiler took from elsewhere.
void read_link_result(Host& host, const Compiler& compiler, const Process& run,
                      Candidate& candidate);

/// gold and lld accept a library whose own dependencies are missing. Under such a linker this asks
/// GNU ld too, and changes the fate of a chosen `library` that could never be loaded.
void check_dependencies(Survey& survey, Candidate& library);

/// Builds an empty program. If that fails, no failure says anything about libibverbs.
Command control_command(const Compiler& compiler);

}  // namespace ibdetect
