#pragma once

#include "checks/backend/backend.h"

// The check `ipu`: Graphcore's Poplar SDK, and how IPUs are reached.
namespace ibdetect {

namespace code {
inline constexpr Code ipu_sdk_not_enabled{.name = "ipu-sdk-not-enabled"};
inline constexpr Code ipu_version_mismatch{.name = "ipu-version-mismatch"};
inline constexpr Code ipu_fabric_no_roce{.name = "ipu-fabric-no-roce"};
inline constexpr Code ipu_emulated{.name = "ipu-emulated"};
}  // namespace code

namespace feature {
inline constexpr Feature ipu{Check::ipu};
inline constexpr Feature popart{Check::ipu, "popart"};
/// An extra: the SDK's scripts have been sourced, or it needs none.
inline constexpr Feature poplar_enabled{Check::ipu, "enabled"};
/// An extra: PopART is of Poplar's release, or one of them does not say.
inline constexpr Feature matching_popart{Check::ipu, "matching popart"};
}  // namespace feature

struct IpuFacts {
  std::vector<Accelerator> local;
  std::string fabric_config;  ///< the variable or folder that configures IPU-over-Fabric
  bool complete = true;
};

/// Set if the part is known to be of another release than Poplar.
std::optional<Obstacle> release_mismatch(const Backend& ipu, const std::string& part);
void judge_ipu(const Toolkit& toolkit, const Facts& facts, Backend& ipu, Judgement& judgement);
std::optional<Obstacle> explain_poplar_lack(Feature missing, const std::string& project,
                                            const Toolkit& toolkit);
std::vector<ImportedTarget> poplar_targets(const Backend& sdk);

}  // namespace ibdetect
