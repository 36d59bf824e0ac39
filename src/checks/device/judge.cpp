#include "checks/device/device.h"
#include "checks/device/kind.h"
#include "checks/fixes.h"

namespace ibdetect {
namespace {

/// The RDMA hardware that the kernel or the PCI bus shows.
Strings hardware_seen(const Machine& machine) {
  Strings names = machine.get<KernelFacts>().devices;
  for (const IdleAdapter& adapter : machine.get<KernelFacts>().idle_adapters)
    names.push_back(adapter.address);
  return names;
}

void report_missing_tool(const Machine& machine, Judgement& judgement) {
  const std::string& given = machine.given_devinfo;
  const std::string fix = install_command(machine.platform, Package::devinfo);
  if (!given.empty()) {
    return judgement.conclude(Status::unknown, code::devinfo_missing,
                              "the given ibv_devinfo, " + given + ", was not found",
                              fix + "  # then correct or unset --devinfo (IBDETECT_DEVINFO)");
  }
  if (machine.get<KernelFacts>().known && machine.get<KernelFacts>().devices.empty()) {
    return judgement.conclude(Status::fail, code::devinfo_missing,
                              "ibv_devinfo is not installed, and the kernel shows no RDMA device",
                              fix);
  }
  judgement.conclude(Status::unknown, code::devinfo_missing,
                     "ibv_devinfo is not installed, so " +
                         or_else(name_some(machine.get<KernelFacts>().devices), "the devices") +
                         " could not be examined",
                     fix);
}

std::string how_it_failed(const DevinfoFacts& devinfo) {
  const std::string said = devinfo.messages.empty() ? "" : ": " + devinfo.messages.back();
  const std::string code = std::to_string(devinfo.code);
  switch (devinfo.ending) {
    case Ending::not_started: return " could not be started" + said;
    case Ending::signalled: return " crashed with signal " + code + said;
    case Ending::flooded: return " printed more than 128 MiB and was stopped";
    default: break;
  }
  return devinfo.code == 0 ? " printed nothing that could be understood"
                           : " failed with exit status " + code + said;
}

/// The loader's "PROGRAM: LIBRARY: version `NAME' not found".
bool lacks_symbol_version(const std::string& message) {
  return message.contains(": version `IBVERBS_");
}

bool lacks_kernel_support(const DevinfoFacts& devinfo) {
  const std::string failure = devinfo.message_opening("Failed to get IB devices list");
  return failure.ends_with("not implemented") || failure.ends_with("error -38");
}

void report_failed_tool(const Machine& machine, Judgement& judgement) {
  const auto& devinfo = machine.get<DevinfoFacts>();
  if (devinfo.ending == Ending::timed_out) {
    return judgement.conclude(
        Status::unknown, code::devinfo_timeout, devinfo.path + " " + timeout_text(machine.timeout),
        "Look for a stuck adapter in `dmesg`, or raise --timeout (IBDETECT_TIMEOUT).");
  }
  const bool wrong_library = std::ranges::any_of(devinfo.messages, lacks_symbol_version);
  const bool shadowed = wrong_library && machine.get<RuntimeLibrary>().from_ld_library_path;
  judgement.conclude(
      Status::unknown, code::devinfo_failed, devinfo.path + how_it_failed(devinfo),
      shadowed ? "Take that libibverbs out of LD_LIBRARY_PATH, or name its own tool with --devinfo."
               : install_command(machine.platform, Package::devinfo, true));
  if (!wrong_library) return;
  judgement.note(Severity::warning, code::provider_mismatch,
                 devinfo.path + " and " +
                     or_else(machine.get<RuntimeLibrary>().path, "the libibverbs it loaded") +
                     " come from different rdma-core releases",
                 "Use the library, providers and tools of one rdma-core release.");
}

/// True if the tool's silence about devices means that it saw none.
bool saw_no_device(const DevinfoFacts& devinfo) {
  if (devinfo.ending != Ending::exited) return false;
  for (const char* opening :
       {"No IB devices", "0 HCAs", "Failed to open device", "Failed to query"}) {
    if (!devinfo.message_opening(opening).empty()) return true;
  }
  return lacks_kernel_support(devinfo) || (devinfo.code == 0 && !devinfo.printed);
}

void report_no_device(const Machine& machine, Judgement& judgement) {
  const std::string elsewhere = "To build for other machines, use mode on or IBDETECT_TARGET.";
  if (lacks_kernel_support(machine.get<DevinfoFacts>())) {
    judgement.conclude(
        Status::fail, code::no_kernel_support,
        "the kernel has no RDMA support loaded, so ibv_devinfo sees no device",
        modprobe_fix(machine.platform, "ib_uverbs") + "  # if this machine has an adapter");
  } else if (judgement.status == Status::pass) {
    judgement.conclude(Status::fail, code::no_device, "ibv_devinfo lists no RDMA device",
                       in_container(machine.platform)
                           ? device_nodes_fix(machine.platform) + "  # if its host has an adapter"
                           : elsewhere);
  }
}

void report_idle_adapters(const Machine& machine, bool is_decisive, Judgement& judgement) {
  Strings addresses;
  Strings modules;
  bool all_loaded = true;
  for (const IdleAdapter& adapter : machine.get<KernelFacts>().idle_adapters) {
    addresses.push_back(adapter.address);
    add_once(modules, adapter.module);
    all_loaded = all_loaded && adapter.module_loaded;
  }
  if (addresses.empty()) return;
  const std::string cause = "the RDMA adapter at PCI " + name_some(addresses) +
                            (all_loaded ? " has no RDMA device here" : " has no RDMA driver");
  const std::string fix =
      !all_loaded ? modprobe_fix(machine.platform, join(modules, " "))
      : in_container(machine.platform) || machine.get<KernelFacts>().is_namespaced
          ? namespace_fix
          : as_root(machine.platform, "dmesg") + " | grep -i " + modules[0].substr(0, 4);
  judgement.report(is_decisive, Severity::warning, code::driver_missing, cause, fix);
}

void judge_listing(const Machine& machine, Judgement& judgement) {
  const auto& devinfo = machine.get<DevinfoFacts>();
  Strings drivable;
  Strings others;
  for (const DeviceFacts& device : devinfo.devices) {
    if (gloo_can_drive(device)) {
      drivable.push_back(device.name);
    } else {
      others.push_back(device.name + " (" + to_string(device_kind(device)) + ")");
    }
  }
  const bool none = drivable.empty();
  if (none && devinfo.ending == Ending::signalled) return report_failed_tool(machine, judgement);
  if (devinfo.devices.empty() && !saw_no_device(devinfo))
    return report_failed_tool(machine, judgement);

  explain_missing_devices(machine, none, judgement);
  report_idle_adapters(machine, none, judgement);
  if (!others.empty()) {
    judgement.report(
        none, Severity::info, code::transport_unsupported, "Gloo cannot drive " + name_some(others),
        none ? unsupported_transport_fix : "None is needed, because the other devices serve.");
  }
  if (none) return report_no_device(machine, judgement);
  judgement.summary = "ibv_devinfo lists " + name_some(drivable);
  if (devinfo.ending == Ending::signalled) {
    judgement.note(Severity::warning, code::devinfo_failed,
                   devinfo.path + how_it_failed(devinfo) + "; its list may be incomplete",
                   install_command(machine.platform, Package::devinfo, true));
  }
}

}  // namespace

Judgement judge_listed_devices(const Machine& machine) {
  Judgement judgement;
  const auto& devinfo = machine.get<DevinfoFacts>();
  if (devinfo.ending == Ending::unrecorded) {
    judgement.conclude_unrecorded("the output of ibv_devinfo");
    return judgement;
  }
  const bool no_library =
      machine.get<RuntimeLibrary>().known && machine.get<RuntimeLibrary>().path.empty();
  if (devinfo.path.empty()) {
    report_missing_tool(machine, judgement);
    report_idle_adapters(machine, false, judgement);
  } else if (devinfo.ending == Ending::exited || devinfo.ending == Ending::signalled) {
    judge_listing(machine, judgement);
  } else {
    report_failed_tool(machine, judgement);
  }
  if (no_library && judgement.status != Status::pass && !hardware_seen(machine).empty()) {
    judgement.summary = "this machine HAS RDMA hardware (" + name_some(hardware_seen(machine)) +
                        "), unused because libibverbs is not installed";
    const Platform& system = machine.platform;
    judgement.note(Severity::error, code::hardware_unused, judgement.summary,
                   install_command(system, Package::verbs_dev) +
                       (system.conda ? ""
                                     : " && " + install_command(system, Package::providers) +
                                           " && " + install_command(system, Package::devinfo)));
  }
  return judgement;
}

Judgement judge_device(const Facts& facts, const Machine& machine, const Settings& settings) {
  Judgement judgement = judge_listed_devices(machine);
  if (machine.label.empty()) {
    compare_runtime_library(facts, machine, judgement);
  } else {
    judge_target_loader(facts, machine, settings, judgement);
  }
  return judgement;
}

}  // namespace ibdetect
