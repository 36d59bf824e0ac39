#pragma once

#include "checks/backend/gpus.h"

// The check `rocm`: AMD's toolkit, driver and GPUs.
namespace ibdetect {

namespace code {
inline constexpr Code kfd_access{.name = "kfd-access"};
}  // namespace code

namespace feature {
inline constexpr Feature rocm{Check::rocm};
inline constexpr Feature hipcc{Check::rocm, "hipcc"};
inline constexpr Feature hipblas{Check::rocm, "hipblas"};
inline constexpr Feature miopen{Check::rocm, "miopen"};
inline constexpr Feature rccl{Check::rocm, "rccl"};

// Extras: what only some projects' builds ask of the toolkit. They are not in the report.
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

void judge_rocm(const Toolkit& toolkit, const Facts& facts, Backend& rocm, Judgement& judgement);
std::optional<Obstacle> explain_rocm_lack(Feature missing, const std::string& project,
                                          const Toolkit& toolkit);

}  // namespace ibdetect
