#pragma once

#include "toolchain/compiler.h"

// The C++ compilers to which nvcc could hand host code.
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

/// Each gcc, newest first, and then each clang. A compiler with several names is listed once.
std::vector<HostCompiler> installed_host_compilers(Host& host, const Compiler& project);

}  // namespace ibdetect
