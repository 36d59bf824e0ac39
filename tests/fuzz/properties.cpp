#include "properties.h"

#include <nlohmann/json.hpp>
#include <stdexcept>

#include "cluster/text.h"
#include "plan/projects.h"
#include "render/render.h"

namespace ibdetect::fuzz {
namespace {

using nlohmann::json;

constexpr std::string_view name_characters =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";

/// Judged without the product's own text helpers, which are under test.
void require_clean(const std::string& text, const std::string& format) {
  unsigned char previous = 0;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    if ((byte < 0x20 && byte != '\n') || byte == 0x7f || (previous == 0xc2 && byte < 0xa0))
      require(false, format + " has no control characters", text);
    previous = byte;
  }
  static_cast<void>(json(text).dump());  // throws unless it is UTF-8
}

bool take(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  if (found) text.remove_prefix(prefix.size());
  return found;
}

std::string take_any_of(std::string_view& text, std::string_view characters) {
  std::string taken(text.substr(0, text.find_first_not_of(characters)));
  text.remove_prefix(taken.size());
  return taken;
}

/// Takes what precedes `end`, and `end` itself.
std::string take_through(std::string_view& text, std::string_view end) {
  std::string taken(text.substr(0, text.find(end)));
  text.remove_prefix(taken.size());
  require(take(text, end), "a quotation is closed", taken);
  return taken;
}

bool lists_usable_port(const Report& report, const Selection& selection) {
  for (const Device& device : report.devices) {
    if (device.name != selection.device) continue;
    for (const Port& port : device.ports) {
      if (port.number == selection.port && port.gid_index == selection.gid_index && port.usable &&
          port.state == "active") {
        return device.kind == "infiniband" || device.kind == "roce";
      }
    }
  }
  return false;
}

void require_consistent(const Report& report) {
  require(!report.selected || lists_usable_port(report, *report.selected),
          "the selection is a usable listed port");
  for (const GpuRoute& route : report.gpudirect) {
    require(!route.port || lists_usable_port(report, *route.port),
            "a GPU's nearest port is a usable listed port");
  }
  require(!report.passed(Check::port) || report.selected.has_value(), "a passing port is selected");
  require(!report.passed(Check::device) || !report.devices.empty(), "a passing device is listed");
  require(report.passed(Check::build) == report.verbs.has_value(), "only proved files are named");
  const bool has_device = report.mode == Mode::on || report.passed(Check::device);
  require(
      !report.enabled || (report.mode != Mode::off && report.passed(Check::build) && has_device),
      "the transport is enabled only when its checks pass");
  for (const auto& [check, result] : report.checks) {
    require(report.outcome != Status::pass || !result.deciding || result.status == Status::pass,
            "a passing outcome has only passing deciding checks", to_string(check));
    require(result.status == Status::skipped || !result.summary.empty(), "a check has a summary",
            to_string(check));
  }
  for (const Finding& finding : report.findings) {
    require(!finding.code.empty() && !finding.message.empty() && !finding.fix.empty(),
            "a finding has a code, a message and a fix", finding.code);
  }
}

void require_json(const Report& report) {
  const json document = json::parse(render_json(report));
  require(document.at("enabled") == report.enabled &&
              document.at("devices").size() == report.devices.size() &&
              document.at("selected").is_null() != report.selected.has_value(),
          "the JSON agrees with the report");
}

void require_junit(const Report& report) {
  const std::string text = render_junit(report);
  require_clean(text, "JUnit");
  require(!text.contains("\xef\xbf\xbe") && !text.contains("\xef\xbf\xbf"),
          "JUnit has neither U+FFFE nor U+FFFF, which XML forbids", text);
  // The prologue and two outer elements, then two elements for each case.
  const auto tags = 5 + 4 * leading_int(after(text, " tests=\"")).value_or(0);
  require(std::ranges::count(text, '<') == tags, "JUnit has only its own tags", text);
  require(
      (text.contains("<failure") || text.contains("<error")) == (report.outcome != Status::pass),
      "JUnit agrees with the exit status", text);
}

void require_github(const Report& report) {
  const std::string text = render_github(report);
  require_clean(text, "an annotation");
  for (const std::string& line : split(text, "\n"))
    require(line.contains(" title=ib-detect "), "each line is an annotation of ours", line);
  require(("\n" + text).contains("\n::error ") == (report.outcome != Status::pass),
          "the annotations agree with the exit status", text);
}

/// Reads the script as a shell would, and accepts nothing that a shell would run or expand.
void require_env(const Report& report, const std::string& script) {
  std::map<std::string, std::string> values;
  std::string_view rest = script;
  while (take(rest, "export ")) {
    std::string& value = values[take_any_of(rest, std::string(name_characters) + ".")];
    require(take(rest, "="), "an export has a plain name", script);
    while (!take(rest, "\n")) {
      if (take(rest, "\\'")) value += '\'';
      require(take(rest, "'"), "an exported value is quoted", script);
      value += take_through(rest, "'");
    }
  }
  require(rest == (report.requirements_met ? "" : "false\n"), "env only exports", script);
  std::string device = report.selected ? report.selected->device : "";
  std::erase(device, '\0');
  require(values.at("IBDETECT_SELECTED_DEVICE") == device, "env names the selection", script);
}

void require_flags(const Project& project, const std::string& script) {
  for (const std::string& line : split(script, "\n")) {
    std::string_view rest = line;
    require((project.reads == Project::Reads::environment || take(rest, "-D")) &&
                !take_any_of(rest, name_characters).empty() && take(rest, "="),
            "each line of flags is one switch", script);
  }
}

/// Reads the script as CMake would, and accepts only set() with one bracket argument.
void require_cmake(const Examination& seen) {
  const Report& report = seen.report;
  const std::string text = render_cmake(report, plan_package({}, seen));
  std::map<std::string, std::string> values;
  for (std::string_view rest = text; !rest.empty();) {
    require(take(rest, "set("), "the CMake script only sets variables", text);
    std::string& value = values[take_any_of(rest, std::string(name_characters) + ".")];
    require(take(rest, " ["), "a CMake variable has a plain name", text);
    const std::string fence = take_any_of(rest, "=");
    require(take(rest, "[\n"), "a CMake value is a bracket argument", text);
    value = take_through(rest, "]" + fence + "]");
    require(take(rest, ")\n"), "a CMake value does not close its own bracket", text);
  }
  require(values.at("results.IBDetect_ENABLED") == (report.enabled ? "TRUE" : "FALSE"),
          "the CMake script agrees with the report", text);
}

void require_comparable(const Report& report) {
  Report other = report;
  other.devices.clear();
  other.backends.clear();
  std::map<Profile, Strings> machines;
  machines[profile_of({{}, {}, report})].emplace_back("one");
  machines[profile_of({{}, {}, other})].emplace_back("other");
  const Comparison comparison{group_machines(machines), {}, {}, {}};
  require(!report.passed(Check::device) || !comparison.alike(), "losing devices is a difference");
  require_clean(render_text(comparison), "a comparison");
  require(json::accept(render_json(comparison)), "a comparison is valid JSON");
}

}  // namespace

void require(bool holds, std::string_view property, std::string_view evidence) {
  if (!holds)
    throw std::logic_error("not true: " + std::string(property) + "\n" + printable(evidence));
}

void require_sound(const Examination& seen) {
  const Report& report = seen.report;
  require_consistent(report);
  for (const bool verbose : {false, true})
    require_clean(render_text(report, {false, verbose}), "the text report");
  require_clean(join(explain_trouble(report), "\n"), "an explanation");
  require_json(report);
  require_junit(report);
  require_github(report);
  require_cmake(seen);
  require_comparable(report);
  require_env(report, render_env(plan_job(seen)));
  for (const Project& project : known_projects())
    require_flags(project, render_flags(plan_build(project, seen)));
}

}  // namespace ibdetect::fuzz
