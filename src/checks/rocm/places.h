#pragma once

#include "checks/backend/toolkit.h"

namespace ibdetect {

inline constexpr const char* rocm_root_variables =
    "CMAKE_HIP_COMPILER_ROCM_ROOT hip_ROOT ROCM_PATH";

/// The roots to try, best first. Notes in `toolkit` who named the only one, and whether the list
/// is whole.
Strings rocm_roots(Host& host, const Settings& settings, const Compiler& compiler,
                   Toolkit& toolkit);

}  // namespace ibdetect
