#include "checks/device/device.h"
#include "checks/fixes.h"
#include "support/path.h"

namespace ibdetect {
namespace {

enum class Cause {
  no_uverbs,
  no_node,
  denied,
  provider_mismatch,
  no_provider,
  other_namespace,
  not_listed,
  open_failed
};

constexpr std::size_t cause_count = static_cast<std::size_t>(Cause::open_failed) + 1;

struct Evidence {
  Strings devices;  ///< empty if nothing points to the cause
  std::string detail;
};

struct Causes {
  std::array<Evidence, cause_count> evidence;

  Evidence& operator[](Cause cause) { return evidence.at(static_cast<std::size_t>(cause)); }
};

/// The NAME in libNAME-rdmav<N>.so for a device, going by its kernel driver or else its name.
std::string provider_for(const DroppedDevice& device) {
  constexpr std::array<std::array<const char*, 2>, 8> by_prefix = {{
      {"bnxt", "bnxt_re"},
      {"qed", "qedr"},
      {"ice", "irdma"},
      {"i40e", "irdma"},
      {"hfi1", "hfi1verbs"},
      {"ib_qib", "ipathverbs"},
      {"ib_mthca", "mthca"},
      {"be2net", "ocrdma"},
  }};
  const std::string name = or_else(device.driver, device.name);
  for (const auto& [prefix, provider] : by_prefix) {
    if (name.starts_with(prefix)) return provider;
  }
  if (name.starts_with("mlx")) return name.substr(0, 4);
  return name.substr(0, name.find_first_of("_0123456789"));
}

/// Evidence that the device's provider is installed but belongs to another release.
std::string mismatch_evidence(const Machine& machine, const DroppedDevice& device) {
  const std::string stem = "lib" + provider_for(device) + "-rdmav";
  std::string failure;
  for (const std::string& message : machine.get<DevinfoFacts>().messages) {
    const Strings quoted = split(message, "'");  // couldn't load driver 'FILE': REASON
    const bool names_it = quoted.size() > 2 && name_of(quoted[2]).starts_with(stem);
    if (failure.empty() && message.starts_with("couldn't load driver") && names_it)
      failure = message;
  }
  if (failure.empty()) return {};
  if (failure.contains(": version `IBVERBS_") || failure.contains(": undefined symbol: "))
    return failure;
  for (const std::string& file : machine.get<KernelFacts>().provider_files) {
    if (file.starts_with(stem) && !failure.contains(file)) return failure + "; installed: " + file;
  }
  return {};
}

/// The file of the device's provider; empty if there is none.
std::string installed_provider(const Machine& machine, const DroppedDevice& device) {
  for (const std::string& file : machine.get<KernelFacts>().provider_files) {
    if (file.starts_with("lib" + provider_for(device) + "-rdmav")) return file;
  }
  return {};
}

/// libibverbs reads that folder only once it has a device that needs a provider.
bool lacks_provider_config(const DevinfoFacts& devinfo) {
  return devinfo.devices.empty() &&
         !devinfo.message_opening("couldn't open config directory").empty();
}

bool is_abi_mismatch(const std::string& message) {
  return message.starts_with("Driver ") && message.contains(" does not support the kernel ABI");
}

bool is_missing_provider(const std::string& message) {
  return message.starts_with("no userspace device-specific driver");
}

bool ends_with_device(const std::string& message, const DroppedDevice& device) {
  const std::string last = name_of(message.substr(message.rfind(' ') + 1));
  return last == device.name || (!device.node.empty() && last == name_of(device.node));
}

void classify(const Machine& machine, const DroppedDevice& device, Causes& causes) {
  const auto blame = [&](Cause cause, const std::string& detail = {}) {
    causes[cause].devices.push_back(device.name);
    causes[cause].detail = or_else(causes[cause].detail, detail);
  };
  const auto said = [&](bool (*is_of_kind)(const std::string&)) {
    for (const std::string& message : machine.get<DevinfoFacts>().messages) {
      if (is_of_kind(message) && ends_with_device(message, device)) return message;
    }
    return std::string();
  };
  if (device.has_vanished) return blame(Cause::not_listed);
  const std::string abi = said(is_abi_mismatch);
  const std::string mismatch = or_else(abi, mismatch_evidence(machine, device));
  if (device.node_access == Outcome::absent && abi.empty())
    return blame(Cause::no_node, device.node);
  if (!mismatch.empty()) return blame(Cause::provider_mismatch, mismatch);
  const std::string provider = installed_provider(machine, device);
  if (!said(is_missing_provider).empty() || lacks_provider_config(machine.get<DevinfoFacts>()))
    return blame(Cause::no_provider, provider);
  // Where other devices have the interface, this one has none on purpose, as with ConnectX-8's
  // smi0.
  if (device.no_uverbs &&
      (machine.get<KernelFacts>().has_uverbs || !machine.get<DevinfoFacts>().devices.empty()))
    return;
  if (device.no_uverbs) return blame(Cause::no_uverbs);
  if (device.node_access == Outcome::denied) return blame(Cause::denied, device.node);
  const std::string failure = machine.get<DevinfoFacts>().message_opening("Failed to ");
  if (!failure.empty() && !failure.starts_with("Failed to get IB devices list"))
    return blame(Cause::open_failed, failure);
  // A tool that crashed may simply not have reached the device.
  if (device.node_access != Outcome::ok || machine.get<DevinfoFacts>().ending != Ending::exited)
    return;
  if (machine.get<KernelFacts>().is_namespaced) return blame(Cause::other_namespace);
  blame(provider.empty() ? Cause::no_provider : Cause::not_listed);
}

/// With no sysfs to consult, the tool's own words are all there is.
void classify_messages(const DevinfoFacts& devinfo, Causes& causes) {
  for (const std::string& message : devinfo.messages) {
    const std::string device = name_of(message.substr(message.rfind(' ') + 1));
    if (is_abi_mismatch(message)) {
      add_once(causes[Cause::provider_mismatch].devices, device);
      causes[Cause::provider_mismatch].detail = message;
    } else if (is_missing_provider(message)) {
      add_once(causes[Cause::no_provider].devices, device);
    } else if (message.starts_with("Failed to open device")) {
      causes[Cause::denied] = {{"a device"}, "/dev/infiniband/uverbs*"};
    } else if (message.starts_with("Failed to query device")) {
      causes[Cause::open_failed] = {{"a device"}, message};
    }
  }
  Strings& without_provider = causes[Cause::no_provider].devices;
  if (without_provider.empty() && lacks_provider_config(devinfo))
    without_provider.emplace_back("a device");
}

std::string permission_fix(const Platform& platform, const std::string& node) {
  if (in_container(platform)) return device_nodes_fix(platform);
  if (platform.launcher == Platform::Launcher::slurm)
    return "Ask for the adapter in the job, if your site's Slurm hands adapters out as a resource.";
  // Somebody may have closed it on purpose, so this only looks.
  const std::string files = node.ends_with('*') ? node : shell_word(node);
  return "ls -l " + files +
         "  # join its group, or have its mode set to rdma-core's default of 0666";
}

struct Explanation {
  Code code;
  std::string message;
  std::string fix;
};

Explanation word_cause(const Machine& machine, Cause cause, const Evidence& evidence) {
  const Platform& platform = machine.platform;
  const std::string names = name_some(evidence.devices);
  const std::string& detail = evidence.detail;
  switch (cause) {
    case Cause::no_uverbs:
      return {code::no_kernel_support,
              "the kernel has " + names + " but no user-space verbs for it",
              modprobe_fix(platform, "ib_uverbs")};
    case Cause::no_node:
      return {code::device_node_missing,
              "the kernel has " + names + ", but " + detail +
                  (evidence.devices.size() > 1 ? " and others are" : " is") + " missing",
              device_nodes_fix(platform)};
    case Cause::denied:
      return {code::device_permission, "this user cannot open " + names + " (" + detail + ")",
              permission_fix(platform, detail)};
    case Cause::provider_mismatch:
      return {
          code::provider_mismatch,
          "the provider for " + names + " is out of step with libibverbs or the kernel: " + detail,
          install_command(platform, Package::providers, true) +
              "  # or the release that matches the vendor's kernel driver"};
    case Cause::no_provider:
      return {code::provider_missing,
              "the kernel has " + names + ", but libibverbs has no provider for it",
              install_command(platform, Package::providers, /*reinstall=*/!detail.empty())};
    case Cause::other_namespace:
      return {code::device_not_listed,
              "the kernel has " + names + ", but it belongs to another network namespace",
              namespace_fix};
    case Cause::not_listed:
      return {code::device_not_listed,
              "the kernel showed " + names +
                  " and ibv_devinfo did not, as when a device comes or goes during the run",
              as_root(platform, "dmesg") + " | tail  # then run ib-detect again"};
    case Cause::open_failed: break;
  }
  return {code::device_open_failed, "ibv_devinfo could not examine " + names + ": " + detail,
          as_root(platform, "dmesg") + " | tail  # the driver logs the cause"};
}

}  // namespace

void explain_missing_devices(const Machine& machine, bool is_decisive, Judgement& judgement) {
  Causes causes;
  Strings not_for_gloo;
  for (const DroppedDevice& device : machine.get<KernelFacts>().dropped) {
    constexpr int first_other_type = 4;  // iWARP, usNIC and EFA come after the InfiniBand types
    if (device.node_type >= first_other_type || device.driver == "mana") {
      not_for_gloo.push_back(device.name);
    } else {
      classify(machine, device, causes);
    }
  }
  if (machine.get<KernelFacts>().devices.empty())
    classify_messages(machine.get<DevinfoFacts>(), causes);
  for (std::size_t at = 0; at < cause_count; ++at) {
    const auto cause = static_cast<Cause>(at);
    if (causes[cause].devices.empty()) continue;
    const Explanation finding = word_cause(machine, cause, causes[cause]);
    judgement.report(is_decisive, Severity::warning, finding.code, finding.message, finding.fix);
  }
  if (not_for_gloo.empty()) return;
  judgement.report(is_decisive, Severity::info, code::transport_unsupported,
                   "Gloo cannot drive " + name_some(not_for_gloo), unsupported_transport_fix);
}

}  // namespace ibdetect
