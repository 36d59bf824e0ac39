#include "probe/backends/accelerators.h"
#include "probe/kernel.h"
#include "probe/survey.h"
#include "support/path.h"

namespace ibdetect {
namespace {

void locate_devices(Host& host, DevinfoFacts& devinfo) {
  for (DeviceFacts& device : devinfo.devices) {
    device.place = pci_place(host, device_dir(device.name) + "/device");
  }
}

std::optional<PeerMemory> probe_peer_memory(Host& host) {
  const EvidenceScope evidence(host);
  PeerMemory loaded;
  const Strings nvidia_modules = {"nvidia_peermem", "nv_peer_mem"};
  const Strings lines = split(host.lines("/proc/modules", nvidia_modules), "\n");
  for (const std::string& module : nvidia_modules) {
    const auto names_it = [&](const std::string& line) { return starts_with(line, module + " "); };
    if (any_passes(lines, names_it) || host.exists("/sys/module/" + module))
      loaded.nvidia = or_else(loaded.nvidia, module);
  }
  for (const char* dir : {"/sys/kernel/mm", "/sys/kernel", "/sys"}) {
    if (host.exists(join_path(dir, "memory_peers/amdkfd/version"))) loaded.amd = "amdkfd";
  }
  if (loaded.nvidia.empty() && loaded.amd.empty() && !evidence.is_complete()) return std::nullopt;
  return loaded;
}

}  // namespace

void probe_gpudirect(Survey& survey) {
  survey.probe(Check::port);
  Machine* machine = survey.machine();
  if (machine == nullptr) return;
  machine->nvidia = probe_nvidia(survey.host);
  machine->amd = probe_amd(survey.host);
  machine->peer_memory = probe_peer_memory(survey.host);
  locate_devices(survey.host, machine->devinfo);
}

}  // namespace ibdetect
