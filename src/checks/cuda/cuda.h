#pragma once

#include "checks/backend/gpus.h"

// The check `cuda`: NVIDIA's toolkit, driver and GPUs.
namespace ibdetect {

namespace code {
inline constexpr Code gpu_too_new{.name = "gpu-too-new"};
inline constexpr Code gpu_too_old{.name = "gpu-too-old", .effect = Effect::stops_backend};
inline constexpr Code gpu_driver_old{.name = "gpu-driver-old", .effect = Effect::warns_builds};
inline constexpr Code cuda_stub_on_path{.name = "cuda-stub-on-path"};
inline constexpr Code host_compiler_too_new{.name = "host-compiler-too-new",
                                            .effect = Effect::stops_backend};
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
/// nvcc is of the same release as the headers.
inline constexpr Feature matching_nvcc{Check::cuda, "matching nvcc"};
/// The driver's stub is in lib64/stubs, as NVIDIA's installer leaves it.
inline constexpr Feature lib64_stubs{Check::cuda, "lib64 stubs"};
}  // namespace feature

inline constexpr const char* cuda_root_variables =
    "CMAKE_CUDA_COMPILER_TOOLKIT_ROOT CUDAToolkit_ROOT";

void judge_cuda(const Toolkit& toolkit, const Facts& facts, Backend& cuda, Judgement& judgement);
std::optional<Obstacle> explain_cuda_lack(Feature missing, const std::string& project,
                                          const Toolkit& toolkit);

}  // namespace ibdetect
