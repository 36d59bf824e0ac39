#pragma once

#include "checks/cuda/kernel.h"

namespace ibdetect {

/// The trial for a user who names clang as the CUDA compiler. It is its own host compiler, so there
/// is none to search for. `clang` may have arguments.
KernelProof prove_with_clang(Survey& survey, Strings clang, const Toolkit& toolkit,
                             const Layout& layout);

}  // namespace ibdetect
