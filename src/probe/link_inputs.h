#pragma once

#include "host/kept_runs.h"

// The files and folders on which a compiler's answer rests: those that it read, and those that
// could come before them. They are taken from what the compiler and its linker say of themselves.
namespace ibdetect {

/// Whether this is gcc or clang itself, with no flag that makes it read files that it will not
/// name. A wrapper, such as ccache, mpicc or any script, may rest on anything.
bool names_its_inputs(Host& host, const Strings& argv);

/// The same command, asked to list the folders in which it looks for programs and libraries.
Command search_dirs_command(Command command);
/// The same command, asked to name every file that it opens. It must have -H already.
Command traced_command(Command command);

// Each of these adds to `inputs`, and is false if some input may still be missing.
bool add_toolchain_inputs(Host& host, const Process& search_dirs, Inputs& inputs);
/// `run` is that of traced_command(), or of a command with -###.
bool add_run_inputs(Host& host, const Strings& argv, const Process& run, Inputs& inputs);

}  // namespace ibdetect
