#include "checks/fixes.h"
#include "checks/gpudirect/gpudirect.h"
#include "checks/port/ports.h"

namespace ibdetect {
namespace {

enum class Reach { pix, pxb, phb, sys, unknown };

/// The class of the path between two PCI devices, and its length in hops.
std::pair<Reach, std::size_t> pci_distance(const PciPlace& from, const PciPlace& to) {
  // Each path is a host bridge, a root port, any switches' ports, then the device.
  const Strings a = split(after(after(from.path, "/devices"), "/pci"), "/");
  const Strings b = split(after(after(to.path, "/devices"), "/pci"), "/");
  if (a.empty() || b.empty()) return {Reach::unknown, 0};
  std::size_t shared = 0;
  while (shared < a.size() && shared < b.size() && a[shared] == b[shared]) ++shared;
  const std::size_t hops = a.size() + b.size() - 2 * shared;
  if (shared >= 2)
    return {std::max(a.size(), b.size()) - shared <= 2 ? Reach::pix : Reach::pxb, hops};
  return {shared == 1 || from.numa_node == to.numa_node ? Reach::phb : Reach::sys, hops};
}

bool any_visible(const GpuFacts& facts) {
  return std::ranges::any_of(facts.gpus, [](const Gpu& gpu) { return gpu.visible; });
}

}  // namespace

std::vector<GpuRoute> route_gpus(const Machine& machine) {
  constexpr std::array names = {"PIX", "PXB", "PHB", "SYS", "unknown"};
  const std::vector<RatedPort> ports = rate_ports(machine);
  std::vector<GpuRoute> routes;
  for (const GpuFacts* vendor : {&machine.get<Gpus>().nvidia, &machine.get<Gpus>().amd}) {
    for (const Gpu& gpu : vendor->gpus) {
      if (!gpu.visible) continue;
      GpuRoute route{gpu.accelerator, std::nullopt, "unknown"};
      std::pair<Reach, std::size_t> nearest;
      for (const RatedPort& rated : ports) {
        const auto distance =
            pci_distance(gpu.place, machine.get<GpuDirectFacts>().places.at(rated.device->name));
        if (!rated.is_usable() || (route.port && distance >= nearest)) continue;
        nearest = distance;
        route.port = rated.with_best_gid();
        route.distance = names.at(static_cast<std::size_t>(distance.first));
      }
      routes.push_back(route);
    }
  }
  return routes;
}

Judgement judge_gpudirect(const Facts& /*facts*/, const Machine& machine,
                          const Settings& /*settings*/) {
  Judgement judgement;
  const bool nvidia = any_visible(machine.get<Gpus>().nvidia);
  const Status device = judge_listed_devices(machine).status;
  const PeerMemory loaded = machine.get<GpuDirectFacts>().peer_memory.value_or(PeerMemory());

  if (!nvidia && !any_visible(machine.get<Gpus>().amd)) {
    if (machine.get<Gpus>().nvidia.complete && machine.get<Gpus>().amd.complete) {
      judgement.conclude(Status::fail, code::no_gpu, "no GPU is visible",
                         "Check the GPU driver and CUDA_VISIBLE_DEVICES, or set IBDETECT_TARGET.");
    } else {
      judgement.conclude_unrecorded("the list of GPUs");
    }
  } else if (device != Status::pass) {
    return {device,
            device == Status::fail ? "there is no device that Gloo can drive"
                                   : "the devices are not known",
            {}};
  } else if (!nvidia) {
    judgement.conclude(
        Status::fail, code::gpudirect_nvidia_only,
        "Gloo has no GPUDirect for AMD GPUs" +
            (loaded.amd.empty() ? ""
                                : ", though RCCL can use the " + loaded.amd + " peer memory here"),
        "Use RCCL for RDMA to GPU memory. Gloo still works, by copying through host memory.");
  } else if (!machine.get<GpuDirectFacts>().peer_memory) {
    judgement.conclude_unrecorded("the list of kernel modules");
  } else if (loaded.nvidia.empty()) {
    judgement.conclude(Status::fail, code::peer_memory_missing,
                       "no peer-memory module is loaded, and Gloo's GPUDirect needs one (NCCL can "
                       "use dma-buf instead, which is not tested here)",
                       modprobe_fix(machine.platform, "nvidia_peermem"));
  } else {
    judgement.summary = loaded.nvidia + " is loaded, so Gloo can use GPUDirect";
  }
  return judgement;
}

}  // namespace ibdetect
