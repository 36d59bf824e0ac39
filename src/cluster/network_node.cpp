#include "cluster/network_node.h"

#include <set>
#include <tuple>

#include "checks/device/facts.h"
#include "checks/port/selection.h"
#include "snapshot/record/redaction.h"

namespace ibdetect {
namespace {

/// Cloned machines can share a host name, but not the link-local GIDs, which come from the adapter.
std::string identity_of(const Machine& machine, const std::string& host_name) {
  std::set<std::string> own;
  for (const DeviceFacts& device : machine.get<DevinfoFacts>().devices) {
    for (const PortFacts& port : device.ports) {
      for (const Gid& gid : port.gids) {
        if (is_link_local(gid.address) && !is_ipv4(gid.address))
          own.insert(format_address(gid.address));
      }
    }
  }
  return host_name + " " + (own.empty() ? "" : *own.begin());
}

std::vector<Endpoint> spare_endpoints(const Machine& machine,
                                      const std::vector<Endpoint>& offered) {
  const auto place_of = [](const Endpoint& endpoint) {
    return std::tuple(endpoint.place.device, endpoint.place.port, endpoint.place.gid_index);
  };
  std::set<decltype(place_of({}))> known;
  for (const Endpoint& endpoint : offered) known.insert(place_of(endpoint));
  Settings everything;
  everything.subnet = "::/0";
  std::vector<Endpoint> spare;
  for (Endpoint& endpoint : endpoints_of(machine, everything)) {
    if (!known.contains(place_of(endpoint))) spare.push_back(std::move(endpoint));
  }
  return spare;
}

std::string trouble_with(const Port& port) {
  if (port.usable || port.state == "unknown") return {};
  if (port.state == "down") return "is down";
  return "is not usable (" + (port.state == "active" ? port.passed_over : port.state) + ")";
}

}  // namespace

NetworkNode network_node(const Examination& examination, const std::string& host_name) {
  NetworkNode node;
  if (examination.facts.machines.empty()) return node;
  const Machine& machine = examination.facts.machines[0];
  const Report& report = examination.report;
  node.identity = identity_of(machine, host_name);
  node.redacted = host_name == redacted_host;
  node.offered = endpoints_of(machine, examination.settings);
  node.spare = spare_endpoints(machine, node.offered);
  for (auto* endpoints : {&node.offered, &node.spare}) {
    endpoints->shrink_to_fit();
    for (Endpoint& endpoint : *endpoints) {
      if (node.redacted) endpoint.subnet.reset();
    }
  }
  for (const Device& device : report.devices) {
    for (const Port& port : device.ports)
      node.ports.push_back({device.name + ":" + std::to_string(port.number), trouble_with(port)});
  }
  if (has_failed_traffic_test(examination))
    node.traffic_failure = report.checks.at(Check::traffic).summary;
  return node;
}

bool has_failed_traffic_test(const Examination& examination) {
  // The check also fails where there is no port to test.
  return examination.report.selected && examination.report.status(Check::traffic) == Status::fail;
}

}  // namespace ibdetect
