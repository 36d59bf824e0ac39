#include "plan/project.h"

#include "model/checks.h"
#include "plan/project_facts.h"

namespace ibdetect {

std::vector<Check> Project::backends() const {
  std::vector<Check> checks;
  for (const Switch& entry : switches) {
    const Check check = entry.feature.check;
    if (check != feature::infiniband.check && !has(checks, check)) checks.push_back(check);
  }
  return checks;
}

Strings Project::variables() const {
  Strings names = {"CMAKE_PREFIX_PATH", "CONDA_PREFIX", "CMAKE_CUDA_FLAGS"};
  for (const Switch& entry : switches) add_once(names, entry.name);
  return names;
}

const Project& gloo_project() {
  using namespace feature;
  constexpr auto proved = Switch::Kind::proved;
  constexpr auto value = Switch::Kind::value;
  // Without the backends, their switches are still named but never given a value.
  constexpr bool has_backends = is_compiled(CheckInfo::Part::backends);
  constexpr Fact root = has_backends ? fact::root : nullptr;
  constexpr Fact compiler = has_backends ? fact::compiler : nullptr;
  constexpr Fact architectures = has_backends ? fact::architectures : nullptr;
  constexpr Fact hip_clang = has_backends ? fact::hip_clang : nullptr;
  // A toolkit's root is `proved`, so that the compiler and the libraries come from one toolkit. The
  // user's own roots and compiler have chosen that toolkit already.
  // clang-format off
  static const Project gloo = {"gloo", Project::Reads::definitions, {
    {"USE_IBVERBS", infiniband},
    {"IBVERBS_INCLUDE_DIRS", infiniband, proved, fact::include_dir},
    {"IBVERBS_LIBRARIES", infiniband, proved, fact::library},
    {"USE_CUDA", cuda},
    {"GLOO_USE_CUDA_TOOLKIT", cuda, value, nullptr, "ON"},
    {"CUDAToolkit_ROOT", cuda, proved, root},
    {"CMAKE_CUDA_COMPILER", cuda, value, compiler},
    {"CMAKE_CUDA_ARCHITECTURES", cuda, value, architectures},
    {"USE_NCCL", nccl},
    {"NCCL_INCLUDE_DIR", nccl, value, fact::include_dir},
    {"NCCL_LIBRARY", nccl, value, fact::library},
    {"USE_ROCM", rocm},
    {"hip_ROOT", rocm, value, root},
    {"CMAKE_HIP_COMPILER", rocm, value, hip_clang},
    {"CMAKE_HIP_COMPILER_ROCM_ROOT", rocm, value, root},
    {"CMAKE_HIP_ARCHITECTURES", rocm, value, architectures},
    {"GLOO_ROCM_ARCH", rocm, value, architectures},
    {"USE_RCCL", rccl},
    {"RCCL_INCLUDE_DIR", rccl, value, fact::include_dir},
    {"RCCL_LIB_PATH", rccl, value, fact::library},
  }, /*needs=*/{{cudart}, {hipcc}, {hip_language}}};
  // clang-format on
  return gloo;
}

}  // namespace ibdetect
