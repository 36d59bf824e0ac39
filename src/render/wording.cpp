#include "checks/verdict.h"
#include "model/check.h"
#include "render/render.h"

namespace ibdetect {

namespace {

bool enables(const Report& report, Check check) {
  if (info_of(check).wants_no_adapter) return report.status(Check::build) == Status::skipped;
  const CheckInfo::Role role = info_of(check).role;
  return role == CheckInfo::Role::in_auto_mode ? report.mode == Mode::automatic
                                               : role != CheckInfo::Role::never;
}

/// Whether the check did not pass because of `cause`, a check that it rests on.
bool is_explained_by(const Report& report, Check check, Check cause) {
  return rests_on(check, cause) && !report.passed(check) && !report.passed(cause);
}

}  // namespace

std::string headline(const Report& report) {
  if (is_only_about_the_fabric(report))
    return report.passed(Check::fabric) ? "Network proved" : "Network not proved";
  return report.enabled     ? "InfiniBand enabled"
         : report.undecided ? "InfiniBand undecided"
                            : "InfiniBand disabled";
}

Strings explain_check(const Report& report, Check check) {
  const CheckResult& result = report.checks.at(check);
  Strings lines = {printable(result.summary)};
  for (const Finding& finding : report.findings) {
    if (finding.check != check && !is_explained_by(report, check, finding.check)) continue;
    if (finding.message != result.summary) lines.push_back(printable(finding.message));
    lines.push_back(printable("fix (" + finding.code + "): " + finding.fix));
  }
  return lines;
}

Strings explain_trouble(const Report& report) {
  Strings lines;

  for (const auto& [check, result] : report.checks) {
    const bool unmet = !report.requirements_met && result.deciding && result.status != Status::pass;
    const bool in_doubt =
        result.status == Status::unknown && enables(report, check) && report.undecided;
    if (!unmet && !in_doubt) continue;
    const Strings explanation = explain_check(report, check);
    lines.push_back(std::string("the ") + to_string(check) + " check " +
                    (result.status == Status::fail ? "failed: " : "is unknown: ") + explanation[0]);
    for (std::size_t i = 1; i < explanation.size(); ++i) lines.push_back("  " + explanation[i]);
  }
  return lines;
}

}  // namespace ibdetect
