#pragma once

#include <array>
#include <string_view>

#include "ibdetect/options.h"

namespace ibdetect {

/// Something that a build can turn on: InfiniBand, a backend, or one part of a backend.
struct Feature {
  Check check;
  std::string_view part = {};  ///< a key of Backend::parts, its compiler's name, or an extra

  [[nodiscard]] constexpr Feature whole() const { return {check}; }
  bool operator==(const Feature& other) const { return check == other.check && part == other.part; }
  bool operator<(const Feature& other) const {
    return check != other.check ? check < other.check : part < other.part;
  }
};

// The probes and the projects' switches both use these names, so a misspelt one does not compile.
namespace feature {
inline constexpr Feature infiniband{Check::build};

inline constexpr Feature cuda{Check::cuda};
inline constexpr Feature cudart{Check::cuda, "cudart"};
inline constexpr Feature cublas{Check::cuda, "cublas"};
inline constexpr Feature cudnn{Check::cuda, "cudnn"};
inline constexpr Feature nccl{Check::cuda, "nccl"};

inline constexpr Feature rocm{Check::rocm};
inline constexpr Feature hipcc{Check::rocm, "hipcc"};
inline constexpr Feature hipblas{Check::rocm, "hipblas"};
inline constexpr Feature miopen{Check::rocm, "miopen"};
inline constexpr Feature rccl{Check::rocm, "rccl"};

inline constexpr Feature ipu{Check::ipu};
inline constexpr Feature popart{Check::ipu, "popart"};

// Extras: what only some projects' builds ask of a toolkit. They are not in the report.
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

inline constexpr Feature hipblaslt{Check::rocm, "hipblaslt"};
inline constexpr Feature hipcub{Check::rocm, "hipcub"};
inline constexpr Feature hipfft{Check::rocm, "hipfft"};
inline constexpr Feature hiprand{Check::rocm, "hiprand"};
inline constexpr Feature hipsolver{Check::rocm, "hipsolver"};
inline constexpr Feature hipsparse{Check::rocm, "hipsparse"};
inline constexpr Feature rocblas{Check::rocm, "rocblas"};
inline constexpr Feature rocthrust{Check::rocm, "rocthrust"};
/// Each is a CMake package, and depends on the others that the projects ask for, such as rocprim.
inline constexpr std::array rocm_packages = {hipblaslt, hipcub,    hipfft,  hiprand,
                                             hipsolver, hipsparse, rocblas, rocthrust};
/// The CMake on PATH can do enable_language(HIP) with this layout and this clang++.
inline constexpr Feature hip_language{Check::rocm, "HIP language"};
}  // namespace feature

}  // namespace ibdetect
