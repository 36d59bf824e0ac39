#pragma once

#include "checks/backend/gpus.h"

// The check `rocm`: AMD's toolkit, driver and GPUs.
namespace ibdetect {

namespace code {
inline constexpr Code kfd_access{.name = "kfd-access"};
inline constexpr Code hip_choice_fixed{.name = "hip-choice-fixed", .effect = Effect::warns_builds};
inline constexpr Code hip_build_failed{.name = "hip-build-failed"};
}  // namespace code

namespace feature {
inline constexpr Feature rocm{Check::rocm};
inline constexpr Feature hipcc{Check::rocm, "hipcc"};
inline constexpr Feature hipblas{Check::rocm, "hipblas"};
inline constexpr Feature miopen{Check::rocm, "miopen"};
inline constexpr Feature rccl{Check::rocm, "rccl"};

// Extras: what only some projects' builds ask of the toolkit. They are not in the report.
inline constexpr Feature amd_comgr{Check::rocm, "amd_comgr"};
inline constexpr Feature hipblaslt{Check::rocm, "hipblaslt"};
inline constexpr Feature hipcub{Check::rocm, "hipcub"};
inline constexpr Feature hipfft{Check::rocm, "hipfft"};
inline constexpr Feature hiprand{Check::rocm, "hiprand"};
inline constexpr Feature hiprtc{Check::rocm, "hiprtc"};
inline constexpr Feature hipsolver{Check::rocm, "hipsolver"};
inline constexpr Feature hipsparse{Check::rocm, "hipsparse"};
inline constexpr Feature hsa_runtime{Check::rocm, "hsa-runtime64"};
inline constexpr Feature rocblas{Check::rocm, "rocblas"};
inline constexpr Feature rocm_smi{Check::rocm, "rocm_smi"};
inline constexpr Feature rocprim{Check::rocm, "rocprim"};
inline constexpr Feature rocrand{Check::rocm, "rocrand"};
inline constexpr Feature rocsolver{Check::rocm, "rocsolver"};
inline constexpr Feature rocthrust{Check::rocm, "rocthrust"};
/// Each is a CMake package.
inline constexpr std::array rocm_packages = {
    amd_comgr,   hipblaslt, hipcub,   hipfft,  hiprand, hiprtc,    hipsolver, hipsparse,
    hsa_runtime, rocblas,   rocm_smi, rocprim, rocrand, rocsolver, rocthrust};
/// CMake can load HIP's packages, and its clang++ built the trial's kernel.
inline constexpr Feature hip_language{Check::rocm, "HIP language"};
/// hipcc built that kernel.
inline constexpr Feature working_hipcc{Check::rocm, "working hipcc"};
/// CMake can load those of `rocm_packages` that are there.
inline constexpr Feature whole_packages{Check::rocm, "whole packages"};
/// Its CMake package is there, or this ROCm is from before it.
inline constexpr Feature hipfile{Check::rocm, "hipfile"};
inline constexpr Feature rocprofiler{Check::rocm, "rocprofiler-sdk"};
}  // namespace feature

/// Starts the name of each cache entry in which a CMake build keeps an answer for a later run.
inline constexpr const char* remembered_hip_prefix = "_IBDETECT_ROCM_";

struct HipFacts {
  std::map<std::string, std::string> to_remember;  ///< by the rest of the entry's name
  Strings passed_over;  ///< the variables that name another ROCm than the one CMake has enabled
  std::string plain_clang_dir;  ///< where the compiler for HIP has the name clang++
  /// The device libraries that clang used, if it would not find them once ROCM_PATH names the root.
  std::string hidden_device_libraries;
  Strings dirs_to_exclude;  ///< clang's, where they hold an older libstdc++ than the project's
  /// For CMAKE_POLICY_VERSION_MINIMUM, if CMake otherwise refuses HIP's packages as too old.
  std::string policy_version;
};

/// Of a machine.
struct AmdDriverFacts {
  Strings idle_accelerators;  ///< the PCI addresses of Instinct cards, if no KFD driver is loaded
};

/// The architectures that the judge will choose; none if it will turn the backend off.
Strings hip_architectures_to_try(const Toolkit& toolkit, const Facts& facts);
void judge_rocm(const Toolkit& toolkit, const Facts& facts, Backend& rocm, Judgement& judgement);
std::optional<Obstacle> explain_rocm_lack(Feature missing, const std::string& project,
                                          const Toolkit& toolkit);

}  // namespace ibdetect
