#include "checks/device/kernel.h"

#include "checks/device/devinfo.h"
#include "support/path.h"

namespace ibdetect {
namespace {

void complete_port(Host& host, const std::string& device, PortFacts& facts) {
  const std::string dir = port_dir(device, facts.number);
  if (facts.state == PortState::unknown) facts.state = parse_port_state(host.value(dir + "/state"));
  if (facts.state > PortState::down) {
    // An ibv_devinfo that is older than the adapter prints too low a rate.
    const auto rate = leading_decimal(host.value(dir + "/rate"));
    if (rate > 0) facts.rate_gbps = rate;
  }
}

void add_unprinted_ports(Host& host, DeviceFacts& device) {
  const int printed = device.ports.empty() ? 0 : device.ports.back().number;
  if (printed >= device.port_count) return;
  for (const std::string& entry : host.list(device_dir(device.name) + "/ports")) {
    const std::string dir = device_dir(device.name) + "/ports/" + entry;
    PortFacts facts;
    facts.number = leading_int(entry).value_or(0);
    if (facts.number <= printed) continue;
    facts.link_layer = parse_link_layer(host.value(dir + "/link_layer"));
    device.ports.push_back(std::move(facts));
  }
}

std::string bound_driver(Host& host, const std::string& dir) {
  const std::string link = dir + "/driver";
  const std::string name = name_of(host.link(link));
  return name.empty() && host.exists(link) ? "unknown" : name;
}

/// Product data is slow to read, so it is read only of a device that could be one of those.
bool manages_switches(Host& host, const DeviceFacts& device) {
  constexpr int connectx_7 = 4129;
  const auto is_like_one = [](const PortFacts& port) {
    return port.link_layer == LinkLayer::infiniband &&
           port.rate_gbps.value_or(0) <= management_gbps;
  };
  if ((device.part != 0 && device.part < connectx_7) ||
      !std::ranges::all_of(device.ports, is_like_one))
    return false;
  return !host.search(device_dir(device.name) + "/device/vpd", {"SMDL=SW_MNG"}).empty();
}

void explain_dropped(Host& host, KernelFacts& facts) {
  const std::string verbs_class = "/sys/class/infiniband_verbs";
  const EvidenceScope evidence(host);
  std::map<std::string, std::string> nodes;
  for (const std::string& entry : host.list(verbs_class, "uverbs")) {
    nodes[host.value(join_path(verbs_class, entry) + "/ibdev")] = "/dev/infiniband/" + entry;
  }
  const bool complete = evidence.is_complete();
  facts.has_uverbs = !nodes.empty();
  for (DroppedDevice& device : facts.dropped) {
    device.driver = bound_driver(host, device_dir(device.name) + "/device");
    device.node_type = leading_int(host.value(device_dir(device.name) + "/node_type")).value_or(0);
    device.node = nodes[device.name];
    device.no_uverbs = complete && device.node.empty();
    if (!device.node.empty()) device.node_access = host.ask(Query::access, device.node).outcome;
    device.has_vanished = host.ask(Query::kind, device_dir(device.name)).outcome == Outcome::absent;
  }
}

/// The module that gives this PCI function an RDMA device; empty if it is no RDMA adapter.
/// Other vendors' Ethernet cards can often do RoCE too, but are rarely meant to.
std::string rdma_module(Host& host, const std::string& dir) {
  const int pci_class = leading_int(host.value(dir + "/class")).value_or(0) >> 8;
  if (pci_class == 0x0208) return "hfi1";
  const bool infiniband = pci_class == 0x0207 || pci_class == 0x0c06;
  if (!infiniband && pci_class != 0x0200) return {};
  if (host.value(dir + "/vendor") != "0x15b3") return infiniband ? "ib_qib" : "";
  const int model = leading_int(host.value(dir + "/device")).value_or(0x1011);
  const bool before_connect_ib = model < 0x1011 || (model >= 0x5000 && model < 0x7000);
  return before_connect_ib ? "mlx4_ib" : "mlx5_ib";
}

std::vector<IdleAdapter> find_idle_adapters(Host& host, bool any_device) {
  std::vector<IdleAdapter> idle;
  for (const std::string& address : host.list("/sys/bus/pci/devices")) {
    const std::string dir = "/sys/bus/pci/devices/" + address;
    const std::string module = rdma_module(host, dir);
    if (module.empty() || host.exists(dir + "/infiniband")) continue;
    const std::string driver = bound_driver(host, dir);
    const bool loaded = host.exists("/sys/module/" + module);
    // A bond's second card, a spare virtual function and a guest's card are idle on purpose.
    const bool on_purpose =
        driver.starts_with("vfio") ||
        (any_device && (driver.empty() ? host.exists(dir + "/physfn") : loaded));
    if (!on_purpose) idle.push_back({address, driver, module, loaded});
  }
  return idle;
}

}  // namespace

std::string device_dir(const std::string& name) { return "/sys/class/infiniband/" + name; }

std::string port_dir(const std::string& device, int port) {
  return device_dir(device) + "/ports/" + std::to_string(port);
}

void complete_from_sysfs(Host& host, DevinfoFacts& devinfo) {
  for (DeviceFacts& device : devinfo.devices) {
    add_unprinted_ports(host, device);
    for (PortFacts& port : device.ports) complete_port(host, device.name, port);
    device.manages_switches = manages_switches(host, device);
    const auto is_waiting = [](const PortFacts& port) {
      return port.state == PortState::init || port.state == PortState::armed;
    };
    if (std::ranges::any_of(device.ports, is_waiting))
      device.driver = bound_driver(host, device_dir(device.name) + "/device");
  }
}

KernelFacts probe_kernel(Host& host, const DevinfoFacts& devinfo, const RuntimeLibrary& runtime) {
  KernelFacts facts;
  const Answer listing = host.ask(Query::list, device_dir("*"));
  facts.devices = split(listing.text, "\n");
  facts.known = listing.ok() || listing.outcome == Outcome::absent;
  for (const std::string& name : facts.devices) {
    const auto has_name = [&](const DeviceFacts& device) { return device.name == name; };
    if (!std::ranges::any_of(devinfo.devices, has_name)) facts.dropped.emplace_back().name = name;
  }
  if (!facts.dropped.empty()) explain_dropped(host, facts);
  if (!facts.dropped.empty() && !runtime.real_path.empty()) {
    facts.provider_files = host.list(join_path(parent_of(runtime.real_path), "libibverbs"), "lib");
  }
  facts.idle_adapters =
      find_idle_adapters(host, !facts.devices.empty() || !devinfo.devices.empty());
  if (!facts.dropped.empty() || !facts.idle_adapters.empty())
    facts.is_namespaced = std::ranges::contains(
        Strings{"N", "0"}, host.value("/sys/module/ib_core/parameters/netns_mode"));
  return facts;
}

}  // namespace ibdetect
