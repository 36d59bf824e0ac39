#include "verdict/verdict.h"

#include <stdexcept>

#include "model/checks.h"
#include "verdict/judgement.h"
#include "verdict/selection.h"

namespace ibdetect {
namespace {

/// An empty list has nothing to pass, so it fails.
Status worst_status(const Report& report, const std::vector<Check>& checks) {
  Status worst = checks.empty() ? Status::fail : Status::pass;
  for (const Check check : checks) {
    const Status status = report.status(check);
    worst = std::max(worst, status == Status::skipped ? Status::unknown : status);
  }
  return worst;
}

/// The worst of the machines' judgements. A finding that several share is given once.
Judgement apply_judge(Check check, judge_of::machine* judge_machine, const Facts& facts,
                      const Settings& settings, Report& /*report*/) {
  Judgement all;
  if (facts.machines.empty()) {
    const char* cause = "this is a cross build, so the devices are not known";
    if (check != Check::device) return {Status::unknown, cause, {}};
    all.conclude(
        Status::unknown, Code::target_needed,
        cause + std::string(": set IBDETECT_TARGET, or use mode on"),
        "Run `ib-detect snapshot -o node.json` on the target and set IBDETECT_TARGET=node.json, "
        "or set IBDETECT_MODE=on.");
    return all;
  }
  std::vector<Strings> sharers;
  for (const Machine& machine : facts.machines) {
    Judgement one = judge_machine(facts, machine, settings);
    if (machine.label.empty()) return one;
    if (all.summary.empty() || all.status < one.status) {
      all.status = one.status;
      all.summary = "on " + machine.label + ", " + one.summary;
    }
    for (const Finding& finding : one.findings) {
      std::size_t at = 0;
      while (at < sharers.size() && all.findings[at].message != finding.message) ++at;
      if (at == sharers.size()) {
        all.findings.push_back(finding);
        sharers.emplace_back();
      }
      sharers[at].push_back(machine.label);
    }
  }
  for (std::size_t at = 0; at < sharers.size(); ++at) {
    all.findings[at].message.insert(0, "on " + name_some(sharers[at]) + ", ");
  }
  if (all.status == Status::pass && facts.machines.size() > 1) {
    all.summary += " (all " + count_of(facts.machines.size(), "target") + " pass)";
  }
  return all;
}

Judgement apply_judge(Check /*check*/, judge_of::software* judge_software, const Facts& facts,
                      const Settings& settings, Report& /*report*/) {
  return judge_software(facts, settings);
}

/// Inline, so that a compile without the backends does not need judge_backend().
inline Judgement apply_judge(Check check, judge_of::backend* own_judge, const Facts& facts,
                             const Settings& /*settings*/, Report& report) {
  return judge_backend(check, own_judge, facts, report.backends[check]);
}

Judgement judge_check(Check check, const Facts& facts, const Settings& settings, Report& report) {
#define IBDETECT_CHECK(name, ...)                                                               \
  if constexpr (is_compiled(Check::name)) {                                                     \
    if (check == Check::name) return apply_judge(check, judge_##name, facts, settings, report); \
  }
#include "ibdetect/checks.def"
  throw std::logic_error("a check was examined that has no judge");
}

/// Whether the user asked for what the check looks for, so that its absence is an error.
bool is_wanted(Check check, const Settings& settings) {
  const auto rests_on_it = [&](Check required) { return rests_on(required, check); };
  if (std::any_of(settings.require.begin(), settings.require.end(), rests_on_it)) return true;
  if (check == Check::build)
    return settings.chosen_mode() == Mode::on || !settings.verbs_root.empty();
  return check == Check::device && !settings.target.empty();
}

/// That something is simply not there is no error, unless somebody wanted it.
void calm_plain_absences(const Facts& facts, const Settings& settings, Report& report) {
  const bool hardware =
      std::any_of(facts.machines.begin(), facts.machines.end(), [](const Machine& machine) {
        return !machine.devinfo.devices.empty() || !machine.kernel.devices.empty() ||
               !machine.kernel.idle_adapters.empty();
      });
  const bool no_rdma = !hardware && report.status(Check::device) == Status::fail;
  for (Finding& finding : report.findings) {
    const Absence absence = absence_of(finding);
    const bool is_plain =
        absence == Absence::always || (absence == Absence::without_rdma && no_rdma);
    if (is_plain && !is_wanted(finding.check, settings)) finding.severity = Severity::info;
  }
}

std::string give_reason(const Report& report, const Settings& settings) {
  if (is_only_about_the_fabric(report)) return report.checks.at(Check::fabric).summary;
  const std::vector<Check> enabling = enabling_checks(settings);
  Strings clauses;
  if (!settings.mode_source.empty()) {
    clauses.push_back(std::string("the mode is ") + to_string(report.mode) + ", from " +
                      settings.mode_source);
  }
  for (const Check check : enabling) {
    const CheckResult& result = report.checks.at(check);
    if (result.status == Status::skipped || (result.status == Status::pass) != report.enabled)
      continue;
    clauses.push_back(result.summary);
  }
  if (report.mode == Mode::automatic && report.passed(Check::build) &&
      report.status(Check::device) == Status::fail) {
    clauses.emplace_back("to build for other machines, use mode on or IBDETECT_TARGET");
  }
  if (report.enabled && report.passed(Check::device) &&
      report.status(Check::port) == Status::fail) {
    clauses.push_back("but a job would fail now: " + report.checks.at(Check::port).summary);
  }
  return join(clauses, "; ");
}

void describe_machine(const Machine& machine, const Settings& settings, Report& report) {
  if constexpr (is_compiled(Check::gpudirect)) {
    if (report.checks.count(Check::gpudirect) != 0) report.gpudirect = route_gpus(machine);
  }
  report.devices = list_devices(machine, settings);
  report.selected = select_port(machine, settings);
  report.devinfo = machine.devinfo.path;
  report.runtime_version = machine.runtime.version;
  report.memlock_bytes = machine.memlock.soft;
}

}  // namespace

std::vector<Check> enabling_checks(const Settings& settings) {
  using Role = CheckInfo::Role;
  std::vector<Check> checks;
  if (settings.chosen_mode() == Mode::off) return checks;
  for (const CheckInfo& info : check_table) {
    if (info.role == Role::always ||
        (info.role == Role::in_auto_mode && settings.chosen_mode() == Mode::automatic) ||
        (info.role == Role::if_requested && settings.asks_for(info.check))) {
      checks.push_back(info.check);
    }
  }
  return checks;
}

std::vector<Check> deciding_checks(const Settings& settings) {
  std::vector<Check> checks = settings.require;
  if (checks.empty() || settings.chosen_mode() == Mode::on) {
    for (const Check check : enabling_checks(settings)) checks.push_back(check);
  }
  return checks;
}

Report judge(const Facts& facts, const Settings& settings) {
  Report report;
  report.mode = settings.chosen_mode();
  const std::vector<Check> deciding = deciding_checks(settings);
  for (const Check check : every_check()) {
    if (!info_of(check).is_standard() && !settings.asks_for(check)) continue;
    CheckResult& result = report.checks[check];
    result.deciding = has(deciding, check);
    if (!has(facts.examined, check)) continue;
    Judgement judgement = judge_check(check, facts, settings, report);
    for (Finding& finding : judgement.findings) {
      finding.check = check;
      report.findings.push_back(std::move(finding));
    }
    // In mode off, a check may have run only to give the causes for one that rests on it.
    if (report.mode == Mode::off && !settings.asks_for(check)) continue;
    result.status = judgement.status;
    result.summary = std::move(judgement.summary);
  }
  calm_plain_absences(facts, settings, report);
  std::stable_sort(report.findings.begin(), report.findings.end(),
                   [](const Finding& a, const Finding& b) { return a.severity > b.severity; });

  const Status transport = worst_status(report, enabling_checks(settings));
  report.enabled = transport == Status::pass;
  report.undecided = transport == Status::unknown;
  report.outcome = worst_status(report, deciding);
  report.requirements_met =
      report.outcome == Status::pass || (settings.require.empty() && report.mode != Mode::on);
  report.reason = give_reason(report, settings);
  if (report.passed(Check::build)) report.verbs = facts.build.verbs;
  report.companions = list_companions(facts.build);
  report.search = describe_search(facts.build);
  report.gloo = facts.gloo.gloo;
  if (facts.fabric) report.nodes_at_fault = facts.fabric->nodes_at_fault;
  if (!facts.machines.empty()) describe_machine(facts.machines[0], settings, report);
  return report;
}

}  // namespace ibdetect
