#include "model/checks.h"
#include "render/render.h"
#include "support/path.h"

namespace ibdetect {
namespace {

class CMakeScript {
 public:
  /// A result that the package hands to its caller.
  void result(const std::string& name, const std::string& value) {
    names_.push_back("IBDetect_" + name);
    set(names_.back(), value);
  }

  void set(const std::string& name, const std::string& value) {
    std::string fence = "=";
    while (contains(value + "]", "]" + fence + "]")) fence += "=";
    // CMake drops the line break that follows an opening bracket, and only that one.
    text_ += "set(" + name + " [" + fence + "[\n" + value + "]" + fence + "])\n";
  }

  std::string finish() {
    set("results", join(names_, ";"));
    return text_;
  }

 private:
  Strings names_;
  std::string text_;
};

const char* truth(bool value) { return value ? "TRUE" : "FALSE"; }

void write_backend(const std::string& name, const Backend& backend, CMakeScript& script) {
  script.result(name + "_VERSION", backend.version);
  script.result(name + "_ROOT", backend.root);
  script.result(name + "_COMPILER", backend.compiler);
  script.result(name + "_ARCHITECTURES", join(backend.architectures, ";"));
  for (const auto& [part_name, part] : backend.parts) {
    script.result(part_name + "_VERSION", part.version);
    script.result(part_name + "_INCLUDE_DIR", part.include_dir);
    script.result(part_name + "_LIBRARY", part.library);
  }
}

}  // namespace

std::string render_cmake(const Report& report, const BuildPlan& plan) {
  CMakeScript script;
  const Verbs verbs = report.verbs.value_or(Verbs{});
  script.result("ENABLED", truth(report.enabled));
  script.result("REASON", printable(report.reason));
  script.result("VERBS_INCLUDE_DIR", verbs.include_dir);
  script.result("VERBS_LIBRARY", verbs.library);
  script.result("VERBS_VERSION", verbs.version);
  for (const Check check : every_check())
    script.result(to_string(check) + std::string("_FOUND"), truth(report.passed(check)));
  for (const auto& [check, backend] : report.backends)
    write_backend(to_string(check), backend, script);

  // The one status line names the fix for an error, and any architectures that were assumed.
  std::string status = headline(report) + ": " + report.reason;
  const auto& findings = report.findings;
  if (!report.enabled && !findings.empty() && findings[0].severity == Severity::error)
    status += "; fix: " + findings[0].fix;
  for (const auto& entry : report.backends) status += "; " + report.checks.at(entry.first).summary;
  script.set("status", printable(status));

  Strings warnings;
  Strings unmet;
  for (const std::string& warning : plan.warnings) warnings.push_back(printable(warning));
  if (report.requirements_met) append(warnings, explain_trouble(report));
  if (!report.requirements_met) unmet = explain_trouble(report);
  script.set("warning", join(warnings, "\n"));
  script.set("unmet", join(unmet, "\n"));
  script.set("mode_unmet", truth(report.mode == Mode::on && !report.enabled));
  script.set("verbs_dir", is_system_library(verbs.library) ? "" : parent_of(verbs.library));
  return script.finish();
}

}  // namespace ibdetect
