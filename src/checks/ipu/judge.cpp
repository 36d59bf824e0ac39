#include "checks/ipu/ipu.h"
#include "checks/port/ports.h"

namespace ibdetect {
namespace {

/// "3.3" for 3.3.0.
std::string minor_release(const std::string& version) {
  const Strings numbers = split(version, ".");
  return numbers.size() < 2 ? version : numbers[0] + "." + numbers[1];
}

std::string pytorch_for(const std::string& poptorch) {
  constexpr std::array<std::array<const char*, 2>, 6> releases = {{
      {"2.0 2.1", "1.7.1"},
      {"2.2 2.3", "1.9.0"},
      {"2.4 2.5 2.6 3.0", "1.10.0"},
      {"3.1", "1.13.0"},
      {"3.2", "1.13.1"},
      {"3.3 3.4", "2.0.1"},
  }};
  for (const auto& [poptorch_releases, pytorch] : releases) {
    if (std::ranges::contains(split(poptorch_releases, " "), minor_release(poptorch)))
      return pytorch;
  }
  return {};
}

std::string part_version(const Backend& backend, const std::string& name) {
  const auto part = backend.parts.find(name);
  return part == backend.parts.end() ? std::string() : part->second.version;
}

void check_versions(Backend& ipu, Judgement& judgement) {
  for (const char* name : {"popart", "poptorch"}) {
    if (const auto mismatch = release_mismatch(ipu, name))
      judgement.note(Severity::warning, code::ipu_version_mismatch, mismatch->reason,
                     mismatch->fix);
  }
  const std::string poptorch = part_version(ipu, "poptorch");
  const std::string torch = part_version(ipu, "torch");
  ipu.pytorch_needed = pytorch_for(poptorch);
  if (torch.empty() || ipu.pytorch_needed.empty() || torch == ipu.pytorch_needed) return;
  judgement.note(Severity::warning, code::ipu_version_mismatch,
                 "PopTorch " + poptorch + " needs PyTorch " + ipu.pytorch_needed + ", and " +
                     torch + " is installed",
                 "pip install torch==" + ipu.pytorch_needed);
}

constexpr const char* sdk_not_enabled = "the Poplar SDK is unpacked but not enabled in this shell";

std::string enable_command(const Toolkit& toolkit) {
  Strings commands;
  for (const std::string& script : toolkit.enable_scripts)
    commands.push_back("source " + shell_word(script));
  return join(commands, " && ");
}

void check_fabric(const Machine& machine, Judgement& judgement) {
  if (machine.get<IpuFacts>().fabric_config.empty() ||
      judge_listed_devices(machine).status == Status::unknown)
    return;
  for (const RatedPort& rated : rate_ports(machine)) {
    if (rated.is_usable() && rated.facts->link_layer == LinkLayer::ethernet) return;
  }
  judgement.note(
      Severity::warning, code::ipu_fabric_no_roce,
      "IPU-over-Fabric is configured by " + machine.get<IpuFacts>().fabric_config + ", but " +
          machine.title() + " has no usable RoCE port",
      "Bring up the RoCE adapter that leads to the IPUs; the `port` check says what it lacks.");
}

}  // namespace

std::optional<Obstacle> release_mismatch(const Backend& ipu, const std::string& part) {
  const std::string version = part_version(ipu, part);
  if (version.empty() || ipu.version.empty() ||
      minor_release(version) == minor_release(ipu.version))
    return std::nullopt;
  return Obstacle{part + " " + version + " does not match Poplar " + ipu.version,
                  "Use the " + part + " that came with this SDK."};
}

void judge_ipu(const Toolkit& toolkit, const Facts& facts, Backend& ipu, Judgement& judgement) {
  for (const Machine& machine : facts.machines) check_fabric(machine, judgement);
  if (!facts.machines.empty()) {
    const auto& seen = facts.machines[0].get<IpuFacts>();
    ipu.devices = seen.local;
    ipu.ipu_access = !seen.local.empty()           ? "local"
                     : !seen.fabric_config.empty() ? "fabric"
                     : seen.complete               ? "none"
                                                   : "";
  }
  if (!ipu.found) return;
  judgement.summary += "; IPU access: " + or_else(ipu.ipu_access, "unknown");
  check_versions(ipu, judgement);
  if (!toolkit.enable_scripts.empty()) {
    judgement.note(Severity::warning, code::ipu_sdk_not_enabled, sdk_not_enabled,
                   enable_command(toolkit));
  }
  if (ipu.ipu_access == "none") {
    judgement.note(Severity::info, code::ipu_emulated,
                   "there is no local IPU and no IPU-over-Fabric configuration",
                   "eval \"$(ib-detect env --with ipu)\"  # selects the IPUModel emulator");
  }
}

std::optional<Obstacle> explain_poplar_lack(Feature missing, const std::string& /*project*/,
                                            const Toolkit& toolkit) {
  if (missing != feature::poplar_enabled) return std::nullopt;
  return Obstacle{sdk_not_enabled, enable_command(toolkit)};
}

std::vector<ImportedTarget> poplar_targets(const Backend& sdk) {
  const auto part = [&](const std::string& name) {
    const auto found = sdk.parts.find(name);
    return found == sdk.parts.end() ? Part{} : found->second;
  };
  Strings libraries;
  for (const std::string& name : split("poplar poplin popnn popops poputil poprand gcl", " "))
    libraries.append_range(split(part(name).library, ""));
  std::vector<ImportedTarget> targets = {
      {"poplar", part("poplar").include_dir, join(libraries, ";")}};
  const Part popart = part("popart");
  if (popart.include_dir.empty() || popart.library.empty()) return targets;
  targets.push_back(
      {"popart", popart.include_dir, popart.library + ";IBDetect::poplar", "ONNX_NAMESPACE=onnx"});
  return targets;
}

}  // namespace ibdetect
