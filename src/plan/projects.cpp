#include "plan/projects.h"

#include "ibdetect/detect.h"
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
  Strings names = {"CMAKE_PREFIX_PATH", "CONDA_PREFIX"};
  for (const Switch& entry : switches) add_once(names, entry.name);
  return names;
}

const std::vector<Project>& known_projects() {
  using namespace feature;
  constexpr auto proved = Switch::Kind::proved;
  constexpr auto value = Switch::Kind::value;
  constexpr auto choice = Switch::Kind::choice;
  constexpr auto when_off = Switch::Kind::when_off;
  constexpr auto path_list = Switch::Kind::path_list;
  // clang-format off
  static const std::vector<Project> projects = {
    {"gloo", Project::Reads::definitions, {
      {"USE_IBVERBS", infiniband},
      {"IBVERBS_INCLUDE_DIRS", infiniband, proved, fact::include_dir},
      {"IBVERBS_LIBRARIES", infiniband, proved, fact::library},
      {"USE_CUDA", cuda},
      {"GLOO_USE_CUDA_TOOLKIT", cuda, value, nullptr, "ON"},
      {"CUDAToolkit_ROOT", cuda, value, fact::root},
      {"CMAKE_CUDA_COMPILER", cuda, value, fact::compiler},
      {"CMAKE_CUDA_ARCHITECTURES", cuda, value, fact::architectures},
      {"USE_NCCL", nccl},
      {"NCCL_INCLUDE_DIR", nccl, value, fact::include_dir},
      {"NCCL_LIBRARY", nccl, value, fact::library},
      {"USE_ROCM", rocm},
      {"hip_ROOT", rocm, value, fact::root},
      {"GLOO_ROCM_ARCH", rocm, value, fact::architectures},
      {"USE_RCCL", rccl},
    }, /*needs=*/{hipcc}},
    {"pytorch", Project::Reads::environment, {
      {"USE_GLOO_IBVERBS", infiniband},
      {"CMAKE_INCLUDE_PATH", infiniband, path_list, fact::uncommon_include_dir},
      {"CMAKE_LIBRARY_PATH", infiniband, path_list, fact::uncommon_library_dir},
      {"CMAKE_PREFIX_PATH", infiniband, path_list, fact::dirs_to_beat_prefixes},
      {"ibverbs_ROOT", infiniband, value, fact::dirs_to_beat_conda},
      {"USE_CUDA", cuda},
      {"CUDA_HOME", cuda, value, fact::root},
      {"CMAKE_CUDA_COMPILER", cuda, value, fact::compiler},
      {"TORCH_CUDA_ARCH_LIST", cuda, value, fact::dotted_architectures},
      {"USE_CUDNN", cudnn},
      {"CUDNN_INCLUDE_DIR", cudnn, value, fact::include_dir},
      {"CUDNN_LIBRARY", cudnn, value, fact::library_dir},
      {"USE_ROCM", rocm},
      {"ROCM_PATH", rocm, value, fact::root},
      {"PYTORCH_ROCM_ARCH", rocm, value, fact::architectures},
    }, /*needs=*/{hipcc, hipblas, miopen, rccl}, /*needs_a_backend=*/false,
    /*finds_verbs_itself=*/true},
    {"paddle", Project::Reads::definitions, {
      {"WITH_GPU", cuda},
      {"CUDA_TOOLKIT_ROOT_DIR", cuda, value, fact::root},
      {"CMAKE_CUDA_COMPILER", cuda, value, fact::compiler},
      {"CUDA_ARCH_NAME", cuda, value, nullptr, "Manual"},
      {"CUDA_ARCH_BIN", cuda, value, fact::plain_architectures},
      {"CUDNN_ROOT", cudnn, value, fact::prefix},
      {"WITH_NCCL", nccl},
      {"NCCL_ROOT", nccl, value, fact::prefix},
      {"WITH_ROCM", rocm},
      {"ROCM_PATH", rocm, value, fact::root},
      {"WITH_RCCL", rccl},
      {"WITH_IPU", ipu},
      {"POPLAR_DIR", ipu, value, fact::root},
      {"POPART_DIR", popart, value, fact::prefix},
    }, /*needs=*/{cudnn, hipcc, miopen, rccl, popart}},
    {"flexflow", Project::Reads::definitions, {
      {"FF_LEGION_NETWORKS", infiniband, value, nullptr, "gasnet"},
      {"FF_LEGION_NETWORKS", infiniband, when_off, nullptr, ""},
      {"FF_GASNET_CONDUIT", infiniband, value, nullptr, "ibv"},
      {"FF_GPU_BACKEND", cuda, choice, nullptr, "cuda"},
      {"CUDA_PATH", cuda, value, fact::root},
      {"FF_CUDA_ARCH", cuda, value, fact::comma_architectures},
      {"CUDNN_PATH", cudnn, value, fact::prefix},
      {"FF_USE_NCCL", nccl, value, nullptr, "ON"},
      {"NCCL_PATH", nccl, value, fact::prefix},
      {"FF_GPU_BACKEND", rocm, choice, nullptr, "hip_rocm"},
      {"ROCM_PATH", rocm, value, fact::root},
      {"FF_HIP_ARCH", rocm, value, fact::comma_architectures},
      {"FF_USE_NCCL", rccl, value, nullptr, "ON"},
    }, /*needs=*/{cudnn, hipcc, hipblas, miopen}, /*needs_a_backend=*/true},
    {"poptorch", Project::Reads::definitions, {
      {"POPLAR_DIR", ipu, value, fact::root},
      {"POPART_DIR", popart, value, fact::prefix},
    }, /*needs=*/{popart}, /*needs_a_backend=*/true},
    {"bess-kge", Project::Reads::environment, {
      {"CPATH", ipu, path_list, fact::include_dirs},
      {"LIBRARY_PATH", ipu, path_list, fact::library_dirs},
      {"LD_LIBRARY_PATH", ipu, path_list, fact::library_dirs},
    }, /*needs=*/{popart}, /*needs_a_backend=*/true},
  };
  // clang-format on
  return projects;
}

const Project& find_project(const std::string& name) {
  Strings names;
  for (const Project& project : known_projects()) {
    if (project.name == lower(name)) return project;
    names.emplace_back(project.name);
  }
  throw Error("'" + name + "' is not a known project; the projects are " + join(names, ", "));
}

}  // namespace ibdetect
