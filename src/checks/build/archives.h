#pragma once

#include <optional>

#include "checks/build/facts.h"
#include "checks/survey.h"

// A static program cannot load providers, so it must hold them.
namespace ibdetect {

/// A symbol of libibverbs.a that refers to every provider, each of which registers itself.
inline constexpr const char* all_providers = "verbs_provider_all";

inline bool is_archive(const std::string& library) { return library.ends_with(".a"); }

bool is_static_flag(const std::string& flag);
/// Whether the compiler's flags ask for a static program.
bool links_statically(const Compiler& compiler);

/// The archive in `dir` with all that it needs, if the build is static and there is one.
std::optional<Candidate> find_archive(Survey& survey, Source source, const std::string& dir);

}  // namespace ibdetect
