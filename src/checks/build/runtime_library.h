#pragma once

#include "checks/build/facts.h"
#include "model/facts.h"

namespace ibdetect {

/// The libibverbs that the loader finds for a program with no RPATH.
struct RuntimeLibrary {
  std::string path;
  std::string real_path;
  std::string version;
  int symbol_node = 0;
  bool from_ld_library_path = false;
  bool known = false;
};

struct LibraryVersion {
  std::string release;
  int symbol_node = 0;
};

/// From the file's name (libibverbs.so.1.14.44.0 is node 14 of release 44.0), else its .pc file.
LibraryVersion library_version(Host& host, const std::string& library);
/// Sets the fate `too_old` unless the release is known to reach --verbs-min-version.
void check_release(Host& host, const Settings& settings, Candidate& candidate);

/// The library's directory, if a program needs an RPATH to find it; else an empty string.
std::string private_library_dir(const Compiler& compiler, const std::string& library);
/// The setting that makes a child load from `dir` as if that were its RUNPATH.
Strings loader_env(Host& host, const std::string& dir);

/// `fallback` is a library that the search found, for machines that have no other.
RuntimeLibrary probe_runtime_library(Host& host, const std::string& fallback);

}  // namespace ibdetect
