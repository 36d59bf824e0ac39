#pragma once

#include "checks/build/facts.h"
#include "model/facts.h"

// Where to look, in order. Libraries and toolkits share these rules.
namespace ibdetect {

struct Place {
  Source source;
  std::string dir;
};

/// The build system's prefixes, then CMAKE_PREFIX_PATH's.
Strings cmake_prefixes(Host& host, const Settings& settings, const Compiler& compiler);
/// Empty in a cross build, like every setting that describes the build machine.
std::string conda_prefix(Host& host, const Compiler& compiler);
Strings library_dirs_under(const std::string& prefix, const Strings& multiarch);
Strings system_library_dirs(const std::string& sysroot, const Strings& multiarch);
/// The include directories that the build system and the environment name.
Strings named_include_dirs(Host& host, const Settings& settings);

/// The library directories that the build system and the environment name.
std::vector<Place> named_library_places(Host& host, const Settings& settings,
                                        const Compiler& compiler);
/// The compiler's own library directories, then the system's.
std::vector<Place> default_library_places(const Compiler& compiler);

/// True for the build machine's own system files, when the compiler has a sysroot.
bool is_outside_sysroot(const Compiler& compiler, const std::string& real_path);

}  // namespace ibdetect
