#include "render/render.h"

namespace ibdetect {
namespace {

std::string annotation(const char* level, const std::string& title, const Strings& lines) {
  const std::string message = replace_all(replace_all(join(lines, "\n"), "%", "%25"), "\n", "%0A");
  return std::string("::") + level + " title=ib-detect " + title + "::" + message + "\n";
}

}  // namespace

// There is an error annotation exactly when the exit status is not 0.
std::string render_github(const Report& report) {
  const bool turned_off =
      report.outcome == Status::fail && report.requirements_met && report.mode == Mode::off;
  std::string text = annotation(turned_off ? "error" : "notice", "verdict",
                                {headline(report) + ": " + printable(report.reason)});
  for (const auto& [check, result] : report.checks) {
    if (result.deciding && result.status != Status::pass) {
      text += annotation("error", to_string(check), explain_check(report, check));
    }
  }
  for (const Finding& finding : report.findings) {
    const CheckResult& result = report.checks.at(finding.check);
    if (result.deciding && result.status != Status::pass) continue;
    text += annotation(finding.severity == Severity::info ? "notice" : "warning", finding.code,
                       {printable(finding.message), "fix: " + printable(finding.fix)});
  }
  return text;
}

}  // namespace ibdetect
