#pragma once

#include "checks/cuda/cuda.h"

// What the user, CMake and an earlier configure run have chosen for a CUDA build.
namespace ibdetect {

/// What CMake fixed for good when it enabled CUDA in this build folder. It may all be empty.
struct EnabledCuda {
  std::string compiler;
  std::string host_compiler;
  std::string root;
};
EnabledCuda enabled_cuda(Host& host, const Settings& settings);

/// The CUDA compiler that the user names, with any arguments. It may not exist.
Strings named_cuda_compiler(Host& host, const Settings& settings);
/// The host compiler that the user names in a variable that a build system reads.
std::string named_host_compiler(Host& host, const Settings& settings);
/// The user's flags for nvcc.
Strings cuda_flags(Host& host, const Settings& settings);

/// The user's own architecture list. Sets `to_remember` for remembered::architectures.
std::string users_cuda_architectures(Host& host, const Settings& settings,
                                     std::string& to_remember);
/// The entries of a list in CMake's spelling (80-real;90) or PyTorch's (8.0 9.0+PTX, Ampere).
Strings architecture_entries(const std::string& list);
/// Whether the entry has the form of one architecture, such as 90a or 80-real.
bool is_one_architecture(const std::string& entry);

}  // namespace ibdetect
