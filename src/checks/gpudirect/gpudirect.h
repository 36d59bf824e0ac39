#pragma once

#include "checks/backend/gpus.h"

// The check `gpudirect`: an adapter can reach a GPU's memory.
namespace ibdetect {

namespace code {
inline constexpr Code no_gpu{.name = "no-gpu", .absence = Absence::always};
inline constexpr Code peer_memory_missing{.name = "peer-memory-missing"};
inline constexpr Code gpudirect_nvidia_only{.name = "gpudirect-nvidia-only"};
}  // namespace code

/// The module that lets an adapter reach each vendor's GPU memory; empty if none is loaded.
struct PeerMemory {
  std::string nvidia;
  std::string amd;
};

struct GpuDirectFacts {
  std::optional<PeerMemory> peer_memory;   ///< empty if it is not known
  std::map<std::string, PciPlace> places;  ///< of the RDMA devices, by name
};

Judgement judge_gpudirect(const Facts& facts, const Machine& machine, const Settings& settings);
std::vector<GpuRoute> route_gpus(const Machine& machine);

}  // namespace ibdetect
