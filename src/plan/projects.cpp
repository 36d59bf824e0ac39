#include "plan/projects.h"

#include "ibdetect/detect.h"
#include "support/text.h"

namespace ibdetect {

const std::vector<Project>& known_projects() {
  constexpr auto value = Switch::Kind::value;
  constexpr auto choice = Switch::Kind::choice;
  constexpr auto when_off = Switch::Kind::when_off;
  constexpr auto path_list = Switch::Kind::path_list;
  // clang-format off
  static const std::vector<Project> projects = {
    {"gloo", false, {Check::cuda, Check::rocm}, "rocm.hipcc", {
      {"USE_IBVERBS", "ib"},
      {"IBVERBS_INCLUDE_DIRS", "ib", value, "{verbs.include_dir}"},
      {"IBVERBS_LIBRARIES", "ib", value, "{verbs.library}"},
      {"USE_CUDA", "cuda"},
      {"GLOO_USE_CUDA_TOOLKIT", "cuda", value, "ON"},
      {"CUDAToolkit_ROOT", "cuda", value, "{cuda.root}"},
      {"CMAKE_CUDA_COMPILER", "cuda", value, "{cuda.compiler}"},
      {"CMAKE_CUDA_ARCHITECTURES", "cuda", value, "{cuda.architectures}"},
      {"USE_NCCL", "cuda.nccl"},
      {"NCCL_INCLUDE_DIR", "cuda.nccl", value, "{cuda.nccl.include_dir}"},
      {"NCCL_LIBRARY", "cuda.nccl", value, "{cuda.nccl.library}"},
      {"USE_ROCM", "rocm"},
      {"hip_ROOT", "rocm", value, "{rocm.root}"},
      {"GLOO_ROCM_ARCH", "rocm", value, "{rocm.architectures}"},
      {"USE_RCCL", "rocm.rccl"},
    }},
    {"pytorch", true, {Check::cuda, Check::rocm},
     "rocm.hipcc rocm.hipblas rocm.miopen rocm.rccl", {
      {"USE_GLOO_IBVERBS", "ib"},
      {"CMAKE_INCLUDE_PATH", "ib", path_list, "{verbs.uncommon_include_dir}"},
      {"CMAKE_LIBRARY_PATH", "ib", path_list, "{verbs.uncommon_library_dir}"},
      {"CMAKE_PREFIX_PATH", "ib", path_list, "{verbs.dirs_to_beat_prefixes}"},
      {"ibverbs_ROOT", "ib", value, "{verbs.dirs_to_beat_conda}"},
      {"USE_CUDA", "cuda"},
      {"CUDA_HOME", "cuda", value, "{cuda.root}"},
      {"CMAKE_CUDA_COMPILER", "cuda", value, "{cuda.compiler}"},
      {"TORCH_CUDA_ARCH_LIST", "cuda", value, "{cuda.dotted_architectures}"},
      {"USE_CUDNN", "cuda.cudnn"},
      {"CUDNN_INCLUDE_DIR", "cuda.cudnn", value, "{cuda.cudnn.include_dir}"},
      {"CUDNN_LIBRARY", "cuda.cudnn", value, "{cuda.cudnn.library_dir}"},
      {"USE_ROCM", "rocm"},
      {"ROCM_PATH", "rocm", value, "{rocm.root}"},
      {"PYTORCH_ROCM_ARCH", "rocm", value, "{rocm.architectures}"},
    }, true},
    {"paddle", false, {Check::cuda, Check::rocm, Check::ipu},
     "cuda.cudnn rocm.hipcc rocm.miopen rocm.rccl ipu.popart", {
      {"WITH_GPU", "cuda"},
      {"CUDA_TOOLKIT_ROOT_DIR", "cuda", value, "{cuda.root}"},
      {"CMAKE_CUDA_COMPILER", "cuda", value, "{cuda.compiler}"},
      {"CUDA_ARCH_NAME", "cuda", value, "Manual"},
      {"CUDA_ARCH_BIN", "cuda", value, "{cuda.plain_architectures}"},
      {"CUDNN_ROOT", "cuda.cudnn", value, "{cuda.cudnn.prefix}"},
      {"WITH_NCCL", "cuda.nccl"},
      {"NCCL_ROOT", "cuda.nccl", value, "{cuda.nccl.prefix}"},
      {"WITH_ROCM", "rocm"},
      {"ROCM_PATH", "rocm", value, "{rocm.root}"},
      {"WITH_RCCL", "rocm.rccl"},
      {"WITH_IPU", "ipu"},
      {"POPLAR_DIR", "ipu", value, "{ipu.root}"},
      {"POPART_DIR", "ipu", value, "{ipu.popart.prefix}"},
    }},
    {"flexflow", false, {Check::cuda, Check::rocm},
     "gpu cuda.cudnn rocm.hipcc rocm.hipblas rocm.miopen", {
      {"FF_LEGION_NETWORKS", "ib", value, "gasnet"},
      {"FF_LEGION_NETWORKS", "ib", when_off, ""},
      {"FF_GASNET_CONDUIT", "ib", value, "ibv"},
      {"FF_GPU_BACKEND", "cuda", choice, "cuda"},
      {"CUDA_PATH", "cuda", value, "{cuda.root}"},
      {"FF_CUDA_ARCH", "cuda", value, "{cuda.comma_architectures}"},
      {"CUDNN_PATH", "cuda.cudnn", value, "{cuda.cudnn.prefix}"},
      {"FF_USE_NCCL", "cuda.nccl", value, "ON"},
      {"NCCL_PATH", "cuda.nccl", value, "{cuda.nccl.prefix}"},
      {"FF_GPU_BACKEND", "rocm", choice, "hip_rocm"},
      {"ROCM_PATH", "rocm", value, "{rocm.root}"},
      {"FF_HIP_ARCH", "rocm", value, "{rocm.comma_architectures}"},
      {"FF_USE_NCCL", "rocm.rccl", value, "ON"},
    }},
    {"poptorch", false, {Check::ipu}, "ipu ipu.popart", {
      {"POPLAR_DIR", "ipu", value, "{ipu.root}"},
      {"POPART_DIR", "ipu", value, "{ipu.popart.prefix}"},
    }},
    {"bess-kge", true, {Check::ipu}, "ipu ipu.popart", {
      {"CPATH", "ipu", path_list, "{ipu.include_dirs}"},
      {"LIBRARY_PATH", "ipu", path_list, "{ipu.library_dirs}"},
      {"LD_LIBRARY_PATH", "ipu", path_list, "{ipu.library_dirs}"},
    }},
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
