#pragma once

#include "model/examination.h"

namespace ibdetect {

/// All that links the chosen libibverbs, as the items of a CMake list of libraries. The library
/// comes first. It is empty if none was chosen.
Strings cmake_link_items(const Examination& seen);

}  // namespace ibdetect
