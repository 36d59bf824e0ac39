#pragma once

#include "toolchain/compiler.h"

// In the link of a program with GPU code, CMake puts the library folders of the compiler that built
// that code's host side before those of the project's C++ compiler.
namespace ibdetect {

/// The command, as a compiler that can be asked about itself.
Compiler as_host_compiler(const Strings& command);

/// Adds the host compiler's own folders to `link`. If they hold an older libstdc++, which lacks
/// what the project's C++ may need, it returns them instead, spelt as CMake spells them. A
/// folder that the user's flags name is returned only if it has a libstdc++ itself.
Strings add_host_dirs(Host& host, const Compiler& host_compiler, const Compiler& project,
                      Strings& link);

}  // namespace ibdetect
