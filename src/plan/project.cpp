#include "plan/project.h"

#include "checks/cuda/cuda.h"
#include "checks/rocm/rocm.h"
#include "model/check.h"
#include "plan/project_facts.h"

namespace ibdetect {

std::vector<Check> Project::backends() const {
  std::vector<Check> checks;
  for (const Switch& entry : switches) {
    const Check check = entry.feature.check;
    if (check != feature::infiniband.check && !std::ranges::contains(checks, check))
      checks.push_back(check);
  }
  return checks;
}

bool Project::takes_link_recipe() const {
  return std::ranges::contains(switches, &fact::link_items, &Switch::fact);
}

Strings Project::variables() const {
  Strings names = {"CMAKE_PREFIX_PATH", "CUDAFLAGS"};
  for (const Switch& entry : switches) add_once(names, entry.name);
  return names;
}

const Project& gloo_project() {
  using namespace feature;
  constexpr auto proved = Switch::Kind::proved;
  constexpr auto value = Switch::Kind::value;
  // A toolkit's root is `proved`, so that the compiler and the libraries come from one toolkit. The
  // user's own roots and compiler have chosen that toolkit already.
  // clang-format off
  static const Project gloo = {"gloo", Project::Reads::definitions, {
    {"USE_IBVERBS", infiniband},
    {"IBVERBS_INCLUDE_DIRS", infiniband, proved, fact::include_dir},
    {"IBVERBS_LIBRARIES", infiniband, proved, fact::link_items},
    {"USE_CUDA", cuda},
    {"GLOO_USE_CUDA_TOOLKIT", cuda, value, nullptr, "ON"},
    {"CUDAToolkit_ROOT", cuda, proved, fact::root},
    {"CMAKE_CUDA_COMPILER", cuda, proved, fact::nvcc_with_arguments},
    {"CMAKE_CUDA_HOST_COMPILER", cuda, proved, fact::host_compiler},
    {link_exclusion_variable, cuda, proved, fact::dirs_to_exclude},
    {"CMAKE_CUDA_ARCHITECTURES", cuda, value, fact::cmake_cuda_architectures},
    {"USE_NCCL", nccl},
    {"NCCL_INCLUDE_DIR", nccl, value, fact::include_dir},
    {"NCCL_LIBRARY", nccl, value, fact::library},
    {"USE_ROCM", rocm},
    {"hip_ROOT", rocm, value, fact::root},
    {"CMAKE_POLICY_VERSION_MINIMUM", rocm, value, fact::hip_policy_version},
    {"CMAKE_HIP_PLATFORM", rocm, value, nullptr, "amd"},  // else CMake asks any hipconfig
    {"CMAKE_HIP_COMPILER", rocm, value, fact::language_compiler},
    {"CMAKE_HIP_COMPILER_ROCM_ROOT", rocm, value, fact::root},
    {link_exclusion_variable, rocm, proved, fact::dirs_to_exclude},
    {"CMAKE_HIP_ARCHITECTURES", rocm, value, fact::architectures},
    {"GLOO_ROCM_ARCH", rocm, value, fact::architectures},
    {"USE_RCCL", rccl},
    {"RCCL_INCLUDE_DIR", rccl, value, fact::include_dir},
    {"RCCL_LIB_PATH", rccl, value, fact::library},
  }, /*needs=*/{{cudart}, {hipcc}, {hip_language}}};
  // clang-format on
  return gloo;
}

}  // namespace ibdetect
