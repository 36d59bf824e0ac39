#include "checks/verdict.h"
#include "model/check.h"
#include "render/render.h"

namespace ibdetect {
namespace {

constexpr const char* red = "1;31";
constexpr const char* green = "1;32";
constexpr const char* yellow = "1;33";
constexpr const char* bold = "1";

std::string paint(const TextStyle& style, const char* colour, const std::string& text) {
  return style.colour ? std::string("\033[") + colour + "m" + text + "\033[0m" : text;
}

std::string padded(std::string text, std::size_t width) {
  text.resize(std::max(width, text.size() + 1), ' ');
  return text;
}

std::string number_or_dash(const std::optional<int>& number) {
  return number ? std::to_string(*number) : "-";
}

/// True where there is no RDMA, nothing is wrong, and nothing more was asked.
bool is_uneventful(const Report& report) {
  const auto is_note = [](const Finding& finding) { return finding.severity == Severity::info; };
  const auto is_standard = [](const auto& entry) { return info_of(entry.first).is_standard(); };
  return !report.enabled && report.requirements_met && report.outcome == Status::fail &&
         report.devices.empty() && std::ranges::all_of(report.checks, is_standard) &&
         std::ranges::all_of(report.findings, is_note);
}

std::string uneventful_advice(const Report& report) {
  for (const Finding& finding : report.findings) {
    if (finding.check != Check::build) continue;
    return "Gloo will use TCP. To build for machines that have InfiniBand, use --mode on after: " +
           printable(finding.fix) + "\n";
  }
  return "Gloo will use TCP. Run with --verbose to see what was checked.\n";
}

std::string check_lines(const Report& report, const TextStyle& style) {
  std::string text;
  for (const auto& [check, result] : report.checks) {
    const char* colour = result.status == Status::pass   ? green
                         : result.status == Status::fail ? red
                                                         : yellow;
    const std::string status = to_string(result.status);
    text += "  " + padded(to_string(check), 11) +
            (result.summary.empty()
                 ? status
                 : paint(style, colour, padded(status, 9)) + printable(result.summary)) +
            "\n";
  }
  return text;
}

std::string device_table(const Report& report, const TextStyle& style) {
  constexpr std::size_t most_rows = 10;
  std::vector<Strings> rows = {{"device", "kind", "state", "rate", "mtu", "gid", "address"}};
  std::size_t hidden = 0;
  for (const Device& device : report.devices) {
    for (const Port& port : device.ports) {
      const auto& selected = report.selected;
      const bool chosen =
          selected && selected->device == device.name && selected->port == port.number;
      if (rows.size() > most_rows && !chosen && !style.verbose) {
        ++hidden;
        continue;
      }
      const bool roce_port = device.kind == "infiniband" && port.link_layer == "ethernet";
      rows.push_back({device.name + ":" + std::to_string(port.number),
                      roce_port ? "roce" : device.kind, port.state,
                      port.rate_gbps ? format_decimal(*port.rate_gbps) + " Gb/s" : "-",
                      number_or_dash(port.mtu), number_or_dash(port.gid_index),
                      or_else(port.address, "-"), chosen ? "<- selected" : port.passed_over});
    }
  }
  if (rows.size() == 1) return {};
  return "\n" + format_table(rows) +
         (hidden == 0 ? "" : "  and " + count_of(hidden, "more port") + "; see --verbose\n");
}

std::string backend_lines(const Report& report) {
  std::vector<Strings> rows;
  for (const auto& [check, backend] : report.backends) {
    Strings facts;
    for (const auto& [name, part] : backend.parts) {
      if (!part.version.empty()) facts.push_back(name + " " + part.version);
    }
    if (!backend.pytorch_needed.empty()) facts.push_back("needs PyTorch " + backend.pytorch_needed);
    if (!backend.driver_version.empty()) facts.push_back("driver " + backend.driver_version);
    Strings models;
    for (const Accelerator& device : backend.devices) {
      add_once(models,
               device.name + (device.architecture.empty() ? "" : " (" + device.architecture + ")"));
    }
    facts.append_range(models);
    if (!facts.empty()) rows.push_back({to_string(check), join(facts, ", ")});
  }
  return rows.empty() ? "" : "\n" + format_table(rows);
}

std::string route_table(const Report& report) {
  if (report.gpudirect.empty()) return {};
  std::vector<Strings> rows = {{"gpu", "pci", "nearest port", "distance"}};
  for (const GpuRoute& route : report.gpudirect) {
    rows.push_back({route.gpu.name, route.gpu.pci_address,
                    route.port ? route.port->device + ":" + std::to_string(route.port->port) : "-",
                    route.distance});
  }
  return "\n" + format_table(rows);
}

std::string finding_lines(const Report& report, const TextStyle& style) {
  std::string text;
  for (const Finding& finding : report.findings) {
    const char* colour = finding.severity == Severity::error     ? red
                         : finding.severity == Severity::warning ? yellow
                                                                 : bold;
    text += paint(style, colour, to_string(finding.severity)) + " [" + finding.code + "] " +
            printable(finding.message) + "\n  fix: " + printable(finding.fix) + "\n";
  }
  return text.empty() ? text : "\n" + text;
}

std::string search_lines(const Report& report) {
  std::vector<Strings> rows;
  for (const SearchStep& step : report.search)
    rows.push_back({step.source, step.path + " " + step.result});
  std::string text =
      rows.empty() ? "" : "\nSearched for libibverbs, in order:\n" + format_table(rows);
  if (!report.devinfo.empty()) text += "Ran " + printable(report.devinfo) + " -v\n";
  return text;
}

}  // namespace

std::string render_text(const Report& report, const TextStyle& style) {
  const bool uneventful = !style.verbose && is_uneventful(report);
  const bool is_proved = is_only_about_the_fabric(report) && report.passed(Check::fabric);
  const char* colour = report.enabled || is_proved         ? green
                       : uneventful                        ? bold
                       : report.outcome == Status::unknown ? yellow
                                                           : red;
  const std::string verdict =
      paint(style, colour, headline(report)) + ": " + printable(report.reason) + "\n";
  if (uneventful) return verdict + uneventful_advice(report);
  return verdict + "\n" + check_lines(report, style) + device_table(report, style) +
         backend_lines(report) + route_table(report) + finding_lines(report, style) +
         (style.verbose ? search_lines(report) : "");
}

}  // namespace ibdetect
