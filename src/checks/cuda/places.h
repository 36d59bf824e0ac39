#pragma once

#include "checks/backend/toolkit.h"
#include "checks/cuda/cuda.h"

// Where CUDA's installers put things: NVIDIA's own, the HPC SDK, Debian, conda and pip.
namespace ibdetect {

/// The folder in one of the variables that nvcc lists before its steps, such as TOP. Links
/// in it are not followed.
std::string nvcc_folder(Host& host, const std::string& nvcc, const std::string& variable);

/// The roots to try, in order. Sets `toolkit.given_by` if a setting allows only these, and tells
/// `build` of a compiler that has been chosen already.
Strings cuda_roots(Host& host, const Settings& settings, const Compiler& compiler, Toolkit& toolkit,
                   CudaBuild& build);
/// The folders that belong to the toolkit in `root`.
Layout cuda_layout(Host& host, const std::string& root, const Compiler& compiler);
/// The toolkit's folders and those where cuDNN and NCCL may be, which are often installed apart.
Layout with_companion_places(Host& host, const Settings& settings, const Compiler& compiler,
                             const Layout& toolkit);

}  // namespace ibdetect
