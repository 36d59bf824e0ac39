#pragma once

#include "plan/projects.h"

// The values that the projects' switches take. Each is a Fact.
namespace ibdetect::fact {

// Of libibverbs, or of a backend's part.
std::string include_dir(const Examination& seen, Feature feature);
std::string library(const Examination& seen, Feature feature);
std::string library_dir(const Examination& seen, Feature feature);
std::string prefix(const Examination& seen, Feature feature);

// Search paths that lead to libibverbs. Each moves every other search too, so it is empty unless
// CMake could otherwise stray.
std::string uncommon_include_dir(const Examination& seen, Feature feature);
std::string uncommon_library_dir(const Examination& seen, Feature feature);
std::string dirs_to_beat_prefixes(const Examination& seen, Feature feature);
std::string dirs_to_beat_conda(const Examination& seen, Feature feature);

// Of a backend.
std::string root(const Examination& seen, Feature feature);
std::string compiler(const Examination& seen, Feature feature);
std::string include_dirs(const Examination& seen, Feature feature);
std::string library_dirs(const Examination& seen, Feature feature);
std::string architectures(const Examination& seen, Feature feature);         ///< 80-real;90
std::string plain_architectures(const Examination& seen, Feature feature);   ///< 80;90
std::string comma_architectures(const Examination& seen, Feature feature);   ///< 80,90
std::string dotted_architectures(const Examination& seen, Feature feature);  ///< 8.0;9.0

/// Whether the part has headers and a library, at paths that a build can be given.
bool is_whole(const Part& part);

}  // namespace ibdetect::fact
