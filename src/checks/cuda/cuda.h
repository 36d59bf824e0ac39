#pragma once

#include "checks/backend/gpus.h"

// The check `cuda`: NVIDIA's toolkit, driver and GPUs.
namespace ibdetect {

namespace code {
inline constexpr Code gpu_too_new{.name = "gpu-too-new"};
inline constexpr Code gpu_too_old{.name = "gpu-too-old", .effect = Effect::stops_backend};
inline constexpr Code gpu_driver_old{.name = "gpu-driver-old", .effect = Effect::stops_backend};
inline constexpr Code cuda_stub_on_path{.name = "cuda-stub-on-path"};
inline constexpr Code host_compiler_too_new{.name = "host-compiler-too-new",
                                            .effect = Effect::stops_backend};
inline constexpr Code cuda_trial_failed{.name = "cuda-trial-failed",
                                        .effect = Effect::stops_backend};
inline constexpr Code cuda_choice_fixed{.name = "cuda-choice-fixed",
                                        .effect = Effect::warns_builds};
}  // namespace code

namespace feature {
inline constexpr Feature cuda{Check::cuda};
inline constexpr Feature cudart{Check::cuda, "cudart"};
inline constexpr Feature cublas{Check::cuda, "cublas"};
inline constexpr Feature cudnn{Check::cuda, "cudnn"};
inline constexpr Feature nccl{Check::cuda, "nccl"};

// Extras: what only some projects' builds ask of the toolkit. They are not in the report.
inline constexpr Feature cufft{Check::cuda, "cufft"};
inline constexpr Feature cufile{Check::cuda, "cufile"};
inline constexpr Feature curand{Check::cuda, "curand"};
inline constexpr Feature cusolver{Check::cuda, "cusolver"};
inline constexpr Feature cusparse{Check::cuda, "cusparse"};
inline constexpr Feature nvrtc{Check::cuda, "nvrtc"};
/// Each is a header NAME.h and a library libNAME.so.
inline constexpr std::array cuda_libraries = {cufft, cufile, curand, cusolver, cusparse, nvrtc};
inline constexpr Feature cccl{Check::cuda, "cccl"};
inline constexpr Feature nvjpeg{Check::cuda, "nvjpeg"};
inline constexpr Feature nvml{Check::cuda, "nvml"};
inline constexpr Feature nvtx{Check::cuda, "nvtx"};
inline constexpr Feature profiler_api{Check::cuda, "cuda_profiler_api.h"};
inline constexpr Feature cupti{Check::cuda, "cupti"};
/// The driver's library or its stub, wherever CMake looks for it.
inline constexpr Feature libcuda{Check::cuda, "libcuda.so"};
/// nvcc is of the same release as the headers.
inline constexpr Feature matching_nvcc{Check::cuda, "matching nvcc"};
/// The user has not named clang as the CUDA compiler.
inline constexpr Feature compiled_by_nvcc{Check::cuda, "compiled by nvcc"};
/// The driver's stub is in lib64/stubs, as NVIDIA's installer leaves it.
inline constexpr Feature lib64_stubs{Check::cuda, "lib64 stubs"};
}  // namespace feature

/// The cache entries in which a CMake build keeps an answer, for a later run in another shell.
namespace remembered {
inline constexpr const char* root = "_IBDETECT_CUDA_ROOT";
inline constexpr const char* compiler = "_IBDETECT_CUDA_COMPILER";
inline constexpr const char* host_compiler = "_IBDETECT_CUDA_HOST_COMPILER";
inline constexpr const char* architectures = "_IBDETECT_CUDA_ARCHITECTURES";
}  // namespace remembered

/// What came of building a kernel.
struct KernelProof {
  /// The failures come last.
  enum class Result { not_tried, not_recorded, built, host_too_new, failed, unfinished };
  Result result = Result::not_tried;
  std::string host_compiler = {};  ///< empty if nvcc did not name it
  std::string cause = {};          ///< in the compiler's words
  Strings dirs_to_exclude = {};    ///< the host compiler's, where they hold an older libstdc++
  bool is_users_choice = false;
  // For a host compiler that is too new.
  std::string older_host_compiler = {};  ///< one that is installed
  int newest_gcc = 0;

  [[nodiscard]] bool has_failed() const { return result > Result::built; }
};

/// How a build will use the toolkit.
struct CudaBuild {
  Strings compiler;  ///< with any arguments
  KernelProof proof;
  bool is_enabled = false;  ///< CMake has fixed the compilers
  Strings passed_over;      ///< what the user has named since
  std::string architectures_to_remember;
};

struct CudaArchitectures {
  Strings chosen;
  /// Those that nvcc's trial compiles for. Each takes a quarter longer, so of a broad list they are
  /// the oldest and the newest, and the compiler is only asked whether it knows the others.
  Strings compiled;
};
/// Those that the judge will choose.
CudaArchitectures cuda_architectures_to_try(const Toolkit& toolkit, const Facts& facts);
/// Whether the list stands for GPUs in general, and not for some that were named or seen.
bool is_broad_cuda_list(const Toolkit& toolkit, const std::vector<Note>& notes);

/// 12.4 is 1204.
int cuda_release(const std::string& version);
void judge_cuda(const Toolkit& toolkit, const Facts& facts, Backend& cuda, Judgement& judgement);
std::optional<Obstacle> explain_cuda_lack(Feature missing, const std::string& project,
                                          const Toolkit& toolkit);

}  // namespace ibdetect
