#include "verdict/verdict.h"

#include <stdexcept>

#include "model/checks.h"
#include "verdict/judgement.h"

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

/// The worst of the targets' judgements. A finding that several share is given once.
Judgement judge_targets(judge_of::machine* judge_machine, const Facts& facts,
                        const Settings& settings) {
  Judgement all;
  Strings messages;
  Strings labels;  // of the machine that gave each message
  for (const Machine& machine : facts.machines) {
    Judgement one = judge_machine(facts, machine, settings);
    if (all.summary.empty() || all.status < one.status) {
      all.status = one.status;
      all.summary = "on " + machine.label + ", " + one.summary;
    }
    for (Finding& finding : one.findings) {
      const bool is_new = !has(messages, finding.message);
      messages.push_back(finding.message);
      labels.push_back(machine.label);
      if (is_new) all.findings.push_back(std::move(finding));
    }
  }
  for (Finding& finding : all.findings) {
    Strings sharers;
    for (std::size_t at = 0; at < messages.size(); ++at) {
      if (messages[at] == finding.message) sharers.push_back(labels[at]);
    }
    finding.message.insert(0, "on " + name_some(sharers) + ", ");
  }
  if (all.status == Status::pass && facts.machines.size() > 1) {
    all.summary += " (all " + count_of(facts.machines.size(), "target") + " pass)";
  }
  return all;
}

Judgement judge_without_machine(Check check) {
  Judgement judgement{Status::unknown, "this is a cross build, so the devices are not known", {}};
  if (check != Check::device) return judgement;
  judgement.summary += ": set IBDETECT_TARGET, or use mode on";
  judgement.note(
      Severity::warning, Code::target_needed, judgement.summary,
      "Run `ib-detect snapshot -o node.json` on the target and set IBDETECT_TARGET=node.json, "
      "or set IBDETECT_MODE=on.");
  return judgement;
}

Judgement apply_judge(Check check, judge_of::machine* judge_machine, const Facts& facts,
                      const Settings& settings, Report& /*report*/) {
  if (facts.machines.empty()) return judge_without_machine(check);
  if (facts.machines[0].label.empty()) return judge_machine(facts, facts.machines[0], settings);
  return judge_targets(judge_machine, facts, settings);
}

Judgement apply_judge(Check /*check*/, judge_of::software* judge_software, const Facts& facts,
                      const Settings& settings, Report& /*report*/) {
  return judge_software(facts, settings);
}

/// Inline, so that a compile without the backends does not need judge_backend().
inline Judgement apply_judge(Check check, judge_of::backend* own_judge, const Facts& facts,
                             const Settings& /*settings*/, Report& report) {
  return judge_backend(check, own_judge, facts, report);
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
  if (any_passes(settings.require, rests_on_it)) return true;
  if (check == Check::build)
    return settings.chosen_mode() == Mode::on || !settings.verbs_root.empty();
  return check == Check::device && !settings.target.empty();
}

/// That something is simply not there is no error, unless somebody wanted it.
void calm_plain_absences(const Facts& facts, const Settings& settings, Report& report) {
  const bool hardware = any_passes(facts.machines, [](const Machine& machine) {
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

void put_most_severe_first(std::vector<Finding>& findings) {
  std::vector<Finding> ordered;
  for (const Severity severity : {Severity::error, Severity::warning, Severity::info}) {
    for (Finding& finding : findings) {
      if (finding.severity == severity) ordered.push_back(std::move(finding));
    }
  }
  findings.swap(ordered);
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
    clauses.push_back("to build for other machines, use mode on or IBDETECT_TARGET");
  }
  if (report.enabled && report.passed(Check::device) &&
      report.status(Check::port) == Status::fail) {
    clauses.push_back("but a job would fail now: " + report.checks.at(Check::port).summary);
  }
  return join(clauses, "; ");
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

void judge(const Facts& facts, const Settings& settings, Report& report) {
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
  put_most_severe_first(report.findings);

  const Status transport = worst_status(report, enabling_checks(settings));
  report.enabled = transport == Status::pass;
  report.undecided = transport == Status::unknown;
  report.outcome = worst_status(report, deciding);
  report.requirements_met =
      report.outcome == Status::pass || (settings.require.empty() && report.mode != Mode::on);
  report.reason = give_reason(report, settings);
  if (report.passed(Check::build)) report.verbs = facts.build.verbs;
  if constexpr (is_compiled(CheckInfo::Part::companions))
    report.companions = list_companions(facts.build);
  if constexpr (!serves_only_cmake) {
    if (settings.purpose != Purpose::configure) add_details(facts, settings, report);
  }
}

}  // namespace ibdetect
