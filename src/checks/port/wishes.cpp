#include "checks/port/wishes.h"

namespace ibdetect {
namespace {

/// Reads NAME[:PORT],... NCCL allows further fields after the port, which do not concern us.
std::vector<Wishes::Entry> parse_entries(std::string_view list) {
  std::vector<Wishes::Entry> entries;
  for (const std::string& entry : split(list, ", \t\r\n")) {
    entries.push_back(
        {entry.substr(0, entry.find(':')), leading_int(after(entry, ":")).value_or(0)});
  }
  return entries;
}

bool take_mark(std::string_view& text, std::string_view mark) {
  const bool found = text.starts_with(mark);
  if (found) text.remove_prefix(mark.size());
  return found;
}

bool has_device(const Machine& machine, const std::string& name) {
  const auto& devices = machine.get<DevinfoFacts>().devices;
  return std::ranges::any_of(devices,
                             [&](const DeviceFacts& device) { return device.name == name; });
}

}  // namespace

Wishes::Wishes(const Machine& machine, const Settings& settings)
    : entries(parse_entries(settings.device)), subnet(parse_subnet(settings.subnet)) {
  const UserSettings& environment = machine.environment;
  Strings sources;
  if (!entries.empty()) sources.push_back("--device " + settings.device);
  if (subnet) sources.push_back("--subnet " + settings.subnet);
  if (sources.empty()) {
    std::string_view list = trim(environment[variable::nccl_devices]);
    entries_exclude = take_mark(list, "^");
    entries_are_prefixes = !take_mark(list, "=");
    entries = parse_entries(list);
    if (!entries.empty())
      sources.push_back(variable::nccl_devices + ("=" + environment[variable::nccl_devices]));
  }
  narrowed_by = join(sources, " ");

  // NCCL's list is for NCCL first, and a job may keep Gloo on an adapter of its own.
  const auto prefer_to_nccls_list = [&](const std::string& name, int port) {
    if (!settings.device.empty() || subnet || names(name, port)) return;
    entries.clear();
    narrowed_by.clear();
  };
  if (machine.get<PortChoiceFacts>().agreed)
    prefer_to_nccls_list(machine.get<PortChoiceFacts>().agreed->device,
                         machine.get<PortChoiceFacts>().agreed->port);

  // A job that the user keeps on another transport reads none of PyTorch's verbs settings.
  const std::string& transport = environment[variable::transport];
  if (!transport.empty() && transport != ibverbs_transport) return;
  device = or_else(machine.get<PortChoiceFacts>().preset_device,
                   users_own(environment, variable::device));
  device_source = variable::device;
  // PyTorch takes an interface's name as the device's, and some users rely on that.
  const Strings interfaces = split(users_own(environment, variable::interface), ",");
  if (!interfaces.empty() && has_device(machine, interfaces[0])) {
    device = interfaces[0];
    device_source = variable::interface;
  }
  gid_index = trim(users_own(environment, variable::gid_index));
  needs_port_one = !device.empty() || pytorch_will_use_rdma(machine, settings) ||
                   std::ranges::contains(settings.require, Check::pytorch);
  if (!device.empty()) prefer_to_nccls_list(device, 1);
}

bool Wishes::names(const std::string& name, int port) const {
  const auto matches = [&](const Entry& entry) {
    return (entries_are_prefixes ? name.starts_with(entry.name) : name == entry.name) &&
           (entry.port == 0 || entry.port == port);
  };
  return entries.empty() || std::ranges::any_of(entries, matches) != entries_exclude;
}

bool Wishes::picks_out(const std::string& name) const {
  if (narrowed_by.empty() || entries_exclude) return false;
  const auto is_whole_name = [&](const Entry& entry) { return entry.name == name; };
  return !entries_are_prefixes || std::ranges::any_of(entries, is_whole_name);
}

bool pytorch_will_use_rdma(const Machine& machine, const Settings& settings) {
  const std::string& transport = machine.environment[variable::transport];
  if (!transport.empty()) return transport == ibverbs_transport;
  return std::ranges::contains(settings.require, Check::pytorch) && settings.may_export_rdma();
}

}  // namespace ibdetect
