#pragma once

#include "toolchain/compiler.h"

// The C++ compilers to which nvcc could hand host code, and how one of them joins a link.
namespace ibdetect {

struct HostCompiler {
  std::string path;
  bool is_clang = false;
  int major = 0;
};

/// `banner` is what the compiler prints for -v or -###.
HostCompiler read_host_compiler(const std::string& path, std::string_view banner);
/// The newest release of its family that the toolkit's crt/host_config.h allows, or 0.
int newest_allowed(Host& host, const std::string& config_header, bool is_clang);

/// The program at `path`, as a compiler that can be asked about itself.
Compiler as_host_compiler(const std::string& path);
/// Each gcc, newest first, and then each clang. A compiler with several names is listed once.
std::vector<HostCompiler> installed_host_compilers(Host& host, const Compiler& project);

/// The host compiler's own library folders, which CMake puts before those of the project's
/// compiler.
struct HostLinkDirs {
  Strings dirs;             ///< spelt as CMake spells them
  bool hold_older_runtime;  ///< their libstdc++ lacks what the project's C++ may need
};
HostLinkDirs host_link_dirs(Host& host, const Compiler& host_compiler, const Compiler& project);

}  // namespace ibdetect
