#include "checks/device/kernel.h"
#include "checks/gpudirect/gpudirect.h"
#include "checks/survey.h"
#include "support/path.h"

namespace ibdetect {
namespace {

std::optional<PeerMemory> probe_peer_memory(Host& host) {
  const EvidenceScope evidence(host);
  PeerMemory loaded;
  const Strings nvidia_modules = {"nvidia_peermem", "nv_peer_mem"};
  const Strings lines = split(host.lines("/proc/modules", nvidia_modules), "\n");
  for (const std::string& module : nvidia_modules) {
    const auto names_it = [&](const std::string& line) { return line.starts_with(module + " "); };
    if (std::ranges::any_of(lines, names_it) || host.exists("/sys/module/" + module))
      loaded.nvidia = or_else(loaded.nvidia, module);
  }
  for (const char* dir : {"/sys/kernel/mm", "/sys/kernel", "/sys"}) {
    if (host.exists(join_path(dir, "memory_peers/amdkfd/version"))) loaded.amd = "amdkfd";
  }
  if (loaded.nvidia.empty() && loaded.amd.empty() && !evidence.is_complete()) return std::nullopt;
  return loaded;
}

void probe_gpudirect(Survey& survey) {
  survey.probe(Check::port);
  Machine* machine = survey.machine();
  if (machine == nullptr) return;
  machine->edit<Gpus>().nvidia = probe_nvidia(survey.host);
  machine->edit<Gpus>().amd = probe_amd(survey.host);
  auto& facts = machine->edit<GpuDirectFacts>();
  facts.peer_memory = probe_peer_memory(survey.host);
  for (const DeviceFacts& device : machine->get<DevinfoFacts>().devices)
    facts.places[device.name] = pci_place(survey.host, device_dir(device.name) + "/device");
}

void describe_gpudirect(const Facts& facts, const Settings& /*settings*/, Report& report) {
  if (report.status(Check::gpudirect) != Status::skipped && !facts.machines.empty())
    report.gpudirect = route_gpus(facts.machines[0]);
}

}  // namespace

constinit const CheckInfo gpudirect_check = {
    .passes_when = "there is an NVIDIA GPU, an RDMA device and a peer-memory module",
    .needs = Check::device,
    .looks_at_ports = true,
    .probe = probe_gpudirect,
    .judge_machine = judge_gpudirect,
    .describe = describe_gpudirect,
};

}  // namespace ibdetect
