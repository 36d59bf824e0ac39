#pragma once

#include "model/facts.h"

namespace ibdetect {

/// The program and its arguments, for a setting such as CC="ccache gcc". Empty if not found.
Strings find_command(Host& host, const std::string& setting);

/// The compiler to which nvcc hands host code, as nvcc's `arguments` and the environment name it.
std::string nvcc_host_compiler(Host& host, const Strings& arguments);

/// Runs nothing. Until describe_compiler() has run, the result describes a native compiler with no
/// directories of its own.
Compiler find_compiler(Host& host, const Settings& settings);
/// A guess from the command alone, for use before describe_compiler().
bool may_be_cross(const Compiler& compiler);
/// Whether it is the system's own compiler, with no flags, or there is none. Then the build is
/// native without asking.
bool is_plainly_native(const Compiler& compiler);
void describe_compiler(Host& host, Compiler& compiler);
Strings compiler_include_dirs(Host& host, const Compiler& compiler);

/// A command that gives `source` to the compiler as C, between the two lists of arguments.
Command compile_command(const Compiler& compiler, const std::string& key, const Strings& before,
                        const std::string& source, const Strings& following);

}  // namespace ibdetect
