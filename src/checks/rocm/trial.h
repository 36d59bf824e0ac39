#pragma once

#include "checks/rocm/rocm.h"

namespace ibdetect {

/// The clang++ that the user named for HIP, with its arguments, or the one that CMake has enabled.
/// Empty if there is neither.
Strings named_hip_compiler(Host& host, const Settings& settings);

/// A variable of the environment, or else the value that it had in an earlier configure run.
std::string lasting_variable(Host& host, const Settings& settings, const std::string& name);

/// enabled_language_value() for HIP.
std::string enabled_hip_value(Host& host, const Settings& settings, const std::string& variable);

/// Builds a kernel as the projects will, and writes down which compiler did, or why it could not.
void try_hip(Survey& survey, Toolkit& toolkit);

}  // namespace ibdetect
