#include "checks/backend/backend.h"
#include "render/json_support.h"
#include "render/render.h"

namespace ibdetect {
namespace {

Json selection_json(const std::optional<Selection>& selection) {
  if (!selection) return nullptr;
  return {{"device", selection->device},
          {"port", selection->port},
          {"gid_index", value_or_null(selection->gid_index)}};
}

Json port_json(const Port& port) {
  return {{"number", port.number},
          {"state", port.state},
          {"link_layer", port.link_layer},
          {"mtu", value_or_null(port.mtu)},
          {"rate_gbps", value_or_null(port.rate_gbps)},
          {"gid_index", value_or_null(port.gid_index)},
          {"usable", port.usable},
          {"address", text_or_null(port.address)},
          {"passed_over", text_or_null(port.passed_over)}};
}

Json device_json(const Device& device) {
  return {{"name", device.name},
          {"kind", device.kind},
          {"firmware", text_or_null(device.firmware)},
          {"ports", array_of(device.ports, port_json)}};
}

Json accelerator_json(const Accelerator& device) {
  return {{"name", device.name},
          {"architecture", text_or_null(device.architecture)},
          {"pci_address", text_or_null(device.pci_address)}};
}

Json part_json(const Part& part) {
  return {{"version", text_or_null(part.version)},
          {"include_dir", text_or_null(part.include_dir)},
          {"library", text_or_null(part.library)}};
}

Json backend_json(Check check, const Backend& backend) {
  Json parts = Json::object();
  for (const auto& [name, part] : backend.parts) parts[name] = part_json(part);
  Json result = {{"found", backend.found},
                 {"version", text_or_null(backend.version)},
                 {"root", text_or_null(backend.root)},
                 {"compiler", text_or_null(backend.compiler)},
                 {"parts", parts},
                 {"devices", array_of(backend.devices, accelerator_json)}};
  if (!backend_info(check).is_for_gpus) {
    result["access"] = text_or_null(backend.ipu_access);
    result["pytorch_needed"] = text_or_null(backend.pytorch_needed);
  } else {
    result["architectures"] = backend.architectures;
    result["driver_version"] = text_or_null(backend.driver_version);
  }
  return result;
}

Json route_json(const GpuRoute& route) {
  return {{"gpu", accelerator_json(route.gpu)},
          {"nearest", selection_json(route.port)},
          {"distance", route.distance}};
}

Json finding_json(const Finding& finding) {
  return {{"code", finding.code},
          {"severity", to_string(finding.severity)},
          {"check", to_string(finding.check)},
          {"message", finding.message},
          {"fix", finding.fix}};
}

}  // namespace

std::string render_json(const Report& report) {
  Json document = {{"schema", 1},
                   {"enabled", report.enabled},
                   {"reason", report.reason},
                   {"mode", to_string(report.mode)},
                   {"outcome", to_string(report.outcome)}};
  for (const auto& [check, result] : report.checks)
    document["checks"][to_string(check)] = to_string(result.status);
  document["verbs"] = nullptr;
  if (const auto& verbs = report.verbs) {
    document["verbs"] = {{"include_dir", verbs->include_dir},
                         {"library", verbs->library},
                         {"version", text_or_null(verbs->version)}};
    Json& recipe = document["verbs"];
    if (!verbs->further_libraries.empty()) recipe["further_libraries"] = verbs->further_libraries;
    if (!verbs->link_options.empty()) recipe["link_options"] = verbs->link_options;
    if (!verbs->run_path.empty()) recipe["run_path"] = verbs->run_path;
  }
  if (!report.headers.empty()) document["headers"] = report.headers;
  for (const auto& [check, part] : report.companions)
    document["companions"][to_string(check)] = part_json(part);
  document["devices"] = array_of(report.devices, device_json);
  document["selected"] = selection_json(report.selected);
  if (const auto& gloo = report.gloo) {
    document["gloo"] = {{"include_dir", gloo->include_dir},
                        {"library", gloo->library},
                        {"has_ibverbs", gloo->has_ibverbs},
                        {"has_unbound_buffers", gloo->has_unbound_buffers}};
  }
  if (report.checks.contains(Check::fabric)) document["nodes_at_fault"] = report.nodes_at_fault;
  document["backends"] = Json::object();
  for (const auto& [check, backend] : report.backends)
    document["backends"][to_string(check)] = backend_json(check, backend);
  if (report.checks.contains(Check::gpudirect))
    document["gpudirect"] = array_of(report.gpudirect, route_json);
  document["findings"] = array_of(report.findings, finding_json);
  return dump(document);
}

}  // namespace ibdetect
