#pragma once

#include "model/settings.h"
#include "toolchain/trials.h"

namespace ibdetect {

struct Compiler {
  std::string asked;  ///< as the user wrote it
  Strings command;    ///< with its flags; empty if the program was not found
  std::string arch;
  std::string sysroot;
  Strings library_dirs;
  Strings multiarch;      ///< such as x86_64-linux-gnu
  bool is_gcc = false;    ///< By its name. gcc is a tenth faster with -pipe, which nvc refuses.
  bool is_clang = false;  ///< known once it is described
  /// Set for a compiler that is given C++, and not C. It tells its commands from another
  /// compiler's.
  std::string cxx_role;
  bool cross = false;
  bool described = false;  ///< whether it has been asked for its architecture and folders
};

inline bool runs_on(const std::string& program_arch, const std::string& machine_arch) {
  return program_arch == machine_arch || (program_arch == "i386" && machine_arch == "x86_64");
}

/// The program and its arguments, for a setting such as CC="ccache gcc". Empty if not found.
Strings find_command(Host& host, const std::string& setting);

/// The compiler to which nvcc hands host code, as nvcc's `arguments` and the environment name it.
std::string nvcc_host_compiler(Host& host, const Strings& arguments);

/// Runs nothing. Until describe_compiler() has run, the result describes a native compiler with no
/// directories of its own.
Compiler find_compiler(Host& host, const Settings& settings);
/// The project's C++ compiler. That is `chosen` if the user or CMake named it, and else CXX.
Compiler find_cxx_compiler(Host& host, const Settings& settings, const Compiler& chosen);
/// The command that makes the compiler print its release, and the steps of a compile and a link.
Command dry_run_of(const Compiler& compiler);
/// The folders that the compiler gives to the linker, as it spells them.
Strings link_dirs_of(Host& host, const Compiler& compiler);
/// A guess from the command alone, for use before describe_compiler().
bool may_be_cross(const Compiler& compiler);
void describe_compiler(Host& host, Compiler& compiler);
Strings compiler_include_dirs(Host& host, const Compiler& compiler);

/// A command that gives `source` to the compiler as C, between the two lists of arguments.
Command compile_command(const Compiler& compiler, const std::string& key, const Strings& before,
                        const std::string& source, const Strings& following);

/// Makes a trial of such a command, which must have -H.
Trial as_trial(const Compiler& compiler, const Command& command);

}  // namespace ibdetect
