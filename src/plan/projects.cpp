#include "plan/projects.h"

#include "checks/cuda/cuda.h"
#include "checks/ipu/ipu.h"
#include "checks/rocm/rocm.h"
#include "ibdetect/detect.h"
#include "plan/project_facts.h"

namespace ibdetect {

std::initializer_list<Project> known_projects() {
  using namespace feature;
  constexpr auto proved = Switch::Kind::proved;
  constexpr auto value = Switch::Kind::value;
  constexpr auto choice = Switch::Kind::choice;
  constexpr auto when_off = Switch::Kind::when_off;
  constexpr auto if_lacking = Switch::Kind::if_lacking;
  constexpr auto path_list = Switch::Kind::path_list;
  constexpr auto any_name = Need::Kind::any_name;
  constexpr auto optional = Need::Kind::optional;
  // clang-format off
  static const std::initializer_list<Project> projects = {
    gloo_project(),
    {"pytorch", Project::Reads::environment, {
      {"USE_GLOO_IBVERBS", infiniband},
      {"CMAKE_INCLUDE_PATH", infiniband, path_list, fact::uncommon_include_dir},
      {"CMAKE_LIBRARY_PATH", infiniband, path_list, fact::uncommon_library_dir},
      {"CMAKE_PREFIX_PATH", infiniband, path_list, fact::dirs_to_beat_prefixes},
      {"ibverbs_ROOT", infiniband, value, fact::exact_dirs},
      {"USE_CUDA", cuda},
      {"CUDA_HOME", cuda, proved, fact::root},
      {"CUDAToolkit_ROOT", cuda, proved, fact::root},
      {"CUDA_PATH", cuda, proved, fact::findcuda_root},
      {"CMAKE_CUDA_COMPILER", cuda, proved, fact::nvcc_with_arguments},
      {"CUDA_NVCC_EXECUTABLE", cuda, proved, fact::nvcc},
      {"CUDAHOSTCXX", cuda, proved, fact::host_compiler},
      {"NVCC_APPEND_FLAGS", cuda, proved, fact::last_flags_for_nvcc},  // for its bundled NCCL
      {"CMAKE_CUDA_FLAGS", cuda, value, fact::users_cuda_flags},  // it does not read CUDAFLAGS
      {"CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES_EXCLUDE", cuda, path_list, fact::dirs_to_exclude},
      {"TORCH_CUDA_ARCH_LIST", cuda, value, fact::torch_architectures},
      {"USE_CUDNN", cudnn},
      {"CUDNN_INCLUDE_DIR", cudnn, value, fact::include_dir},
      {"CUDNN_LIBRARY", cudnn, value, fact::library_dir},
      {"CUDNN_ROOT", cudnn, proved, fact::exact_dirs},
      {"USE_CUFILE", cufile},
      {"USE_KINETO", cupti, if_lacking, nullptr, "0"},
      {"USE_ROCM", rocm},
      {"ROCM_PATH", rocm, value, fact::root},
      {"HIP_CLANG_PATH", rocm, value, fact::language_compiler_dir},
      {"HIP_DEVICE_LIB_PATH", rocm, value, fact::hip_device_libraries},
      {"CMAKE_HIP_PLATFORM", rocm, value, nullptr, "amd"},
      {"CMAKE_POLICY_VERSION_MINIMUM", rocm, value, fact::hip_policy_version},
      {"CMAKE_HIP_IMPLICIT_LINK_DIRECTORIES_EXCLUDE", rocm, path_list, fact::dirs_to_exclude},
      {"PYTORCH_ROCM_ARCH", rocm, value, fact::architectures},
      {"USE_KINETO", rocprofiler, if_lacking, nullptr, "0"},
    }, /*needs=*/{
      {cuda, "12.6"}, {compiled_by_nvcc}, {matching_nvcc}, {cudart}, {cublas}, {cufft}, {curand},
      {cusolver}, {cusparse}, {nvrtc}, {cccl}, {nvml}, {profiler_api}, {libcuda},
      {cudnn, "8.1", optional}, {cupti, "", optional},
      {hipcc}, {hip_language}, {hipblas}, {miopen}, {rccl}, {hipblaslt}, {hipcub}, {hipfft},
      {hiprand}, {hipsolver}, {hipsparse}, {rocblas}, {rocthrust}, {amd_comgr}, {hiprtc},
      {hsa_runtime}, {rocm_smi}, {rocprim}, {rocrand}, {rocsolver}, {hipfile}, {whole_packages},
      {rocprofiler, "", optional},
    }, {.needs_cuda_cxx20 = true, .loads_rocm_libraries = true},
    /*needs_a_backend=*/false, /*finds_verbs_itself=*/true},
    {"paddle", Project::Reads::definitions, {
      {"WITH_GPU", cuda},
      {"CUDA_TOOLKIT_ROOT_DIR", cuda, proved, fact::findcuda_root},
      {"CUDA_TOOLKIT_ROOT_DIR_INTERNAL", cuda, proved, fact::root_that_keeps_nvcc},
      {"CMAKE_CUDA_COMPILER", cuda, proved, fact::nvcc_with_arguments},
      {"CUDA_NVCC_EXECUTABLE", cuda, proved, fact::nvcc},
      {"CMAKE_CUDA_HOST_COMPILER", cuda, proved, fact::host_compiler},
      // Paddle may need CMake 3, which lacks the exclusion. No CMake gives -L for these folders.
      {"CMAKE_PLATFORM_IMPLICIT_LINK_DIRECTORIES", cuda, proved, fact::dirs_to_exclude},
      {"CUDA_HOST_COMPILER", cuda, proved, fact::host_compiler},
      {"EXTERNAL_OPTIONAL_ARGS", cuda, value, fact::switches_for_sub_builds},
      {"CUDA_ARCH_NAME", cuda, value, nullptr, "Manual"},
      {"CUDA_ARCH_BIN", cuda, value, fact::paddle_architectures},
      // Paddle documents the first name, and its cmake/cuda.cmake reads the second.
      {"CUDA_ARCH_PTX", cuda, value, fact::paddle_ptx_architectures},
      {"cuda_arch_ptx", cuda, value, fact::paddle_ptx_architectures},
      {"CUDNN_ROOT", cudnn, value, fact::prefix},
      {"CUDNN_INCLUDE_DIR", cudnn, value, fact::include_dir},
      {"CUDNN_LIBRARY", cudnn, proved, fact::library},
      {"WITH_NCCL", nccl},
      {"NCCL_ROOT", nccl, value, fact::prefix},
      {"NCCL_INCLUDE_DIR", nccl, value, fact::include_dir},
      {"WITH_ROCM", rocm},
      {"ROCM_PATH", rocm, value, fact::root},
      {"WITH_RCCL", rccl},
      {"WITH_IPU", ipu},
      {"POPLAR_DIR", ipu, value, fact::root},
      {"POPART_DIR", popart, value, fact::prefix},
    }, /*needs=*/{
      {cuda, "10.1"}, {compiled_by_nvcc}, {cudart}, {cublas}, {cudnn, "7"}, {cufft}, {curand},
      {cusolver}, {cusparse}, {nvrtc}, {nvjpeg}, {nvtx}, {profiler_api},
      {hipcc}, {working_hipcc}, {miopen, "2.9"}, {rccl}, {hipcub}, {hiprand}, {hipsparse},
      {rocblas}, {rocthrust},
      {popart}, {matching_popart}, {poplar_enabled},
    }, {.drops_cuda_flags = true, .calls_hipcc = true}},
    {"flexflow", Project::Reads::definitions, {  // flexflow-serve
      {"FF_LEGION_NETWORKS", infiniband, value, nullptr, "gasnet"},
      {"FF_LEGION_NETWORKS", infiniband, when_off, nullptr, ""},
      {"FF_GASNET_CONDUIT", infiniband, value, nullptr, "ibv"},
      {"FF_GPU_BACKEND", cuda, choice, nullptr, "cuda"},
      {"CUDA_PATH", cuda, proved, fact::findcuda_root},
      {"CUDA_TOOLKIT_ROOT_DIR_INTERNAL", cuda, proved, fact::root_that_keeps_nvcc},
      {"CUDA_NVCC_EXECUTABLE", cuda, proved, fact::nvcc},
      {"CUDA_HOST_COMPILER", cuda, proved, fact::host_compiler},
      {"FF_CUDA_ARCH", cuda, value, fact::flexflow_architectures},
      {"CUBLAS_PATH", cublas, value, fact::lib64_prefix},
      {"CURAND_PATH", cublas, value, fact::lib64_prefix},
      {"CUDNN_PATH", cudnn, value, fact::prefix},
      {"CUDNN_INCLUDE_DIR", cudnn, value, fact::include_dir},
      {"CUDNN_LIBRARY", cudnn, proved, fact::library},
      {"FF_USE_NCCL", nccl, value, nullptr, "ON"},
      {"NCCL_PATH", nccl, value, fact::prefix},
      {"NCCL_INCLUDE_DIR", nccl, value, fact::include_dir},
      {"NCCL_LIBRARY", nccl, value, fact::library},
      {"FF_GPU_BACKEND", rocm, choice, nullptr, "hip_rocm"},
      {"ROCM_PATH", rocm, value, fact::root},
      {"hip_ROOT", rocm, value, fact::root},
      {"CMAKE_HIP_PLATFORM", rocm, value, nullptr, "amd"},
      {"CMAKE_POLICY_VERSION_MINIMUM", rocm, value, fact::hip_policy_version},
      {"CMAKE_HIP_COMPILER", rocm, value, fact::language_compiler},
      {link_exclusion_variable, rocm, proved, fact::dirs_to_exclude},
      {"CMAKE_HIP_ARCHITECTURES", rocm, value, fact::architectures},
      {"FF_HIP_ARCH", rocm, value, fact::comma_architectures},
      {"FF_USE_NCCL", rccl, value, nullptr, "ON"},
    }, /*needs=*/{
      {compiled_by_nvcc}, {cudart}, {cublas}, {curand}, {cudnn, "", any_name}, {lib64_stubs},
      {hipcc}, {hip_language}, {hipblas}, {miopen},
    }, /*habits=*/{}, /*needs_a_backend=*/true, /*finds_verbs_itself=*/false,
    fact::flexflow_oldest},
    {"flexflow-train", Project::Reads::definitions, {
      {"FF_GPU_BACKEND", cuda, choice, nullptr, "cuda"},
      {"CUDAToolkit_ROOT", cuda, proved, fact::root},
      {"CMAKE_CUDA_COMPILER", cuda, proved, fact::nvcc_with_arguments},
      {"CMAKE_CUDA_HOST_COMPILER", cuda, proved, fact::host_compiler},
      {link_exclusion_variable, cuda, proved, fact::dirs_to_exclude},
      {"CMAKE_CUDA_ARCHITECTURES", cuda, value, fact::cmake_cuda_architectures},
      {"CUDNN_INCLUDE_DIR", cudnn, value, fact::include_dir},
      {"CUDNN_LIBRARY", cudnn, proved, fact::library},
      {"FF_USE_NCCL", nccl, value, nullptr, "ON"},
      {"NCCL_ROOT", nccl, value, fact::prefix},
      {"NCCL_INCLUDE_DIRS", nccl, value, fact::include_dir},
      {"NCCL_LIBRARIES", nccl, value, fact::library},
    }, /*needs=*/{
      {cuda, "11.7"}, {cudart}, {cublas}, {cudnn, "", any_name}, {nccl, "", any_name},
    }, /*habits=*/{}, /*needs_a_backend=*/true},
    {"poptorch", Project::Reads::definitions, {
      {"POPLAR_DIR", ipu, value, fact::root},
      {"POPART_DIR", popart, value, fact::prefix},
    }, /*needs=*/{{popart}, {matching_popart}, {poplar_enabled}},
    /*habits=*/{}, /*needs_a_backend=*/true},
    {"bess-kge", Project::Reads::environment, {  // what the SDK's scripts would set
      {"CPATH", ipu, path_list, fact::include_dirs},
      {"LIBRARY_PATH", ipu, path_list, fact::library_dirs},
      {"LD_LIBRARY_PATH", ipu, path_list, fact::library_dirs},
      {"CMAKE_PREFIX_PATH", ipu, path_list, fact::poplar_prefixes},
      {"PATH", ipu, path_list, fact::program_dir},
      {"PYTHONPATH", ipu, path_list, fact::poplar_python_dirs},
      {"OPAL_PREFIX", ipu, value, fact::root},
      {"POPLAR_SDK_ENABLED", ipu, proved, fact::root},
    }, /*needs=*/{{popart}, {matching_popart}}, /*habits=*/{}, /*needs_a_backend=*/true},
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
