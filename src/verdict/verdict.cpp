#include "verdict/verdict.h"

#include "support/names.h"
#include "verdict/judgement.h"
#include "verdict/selection.h"

namespace ibdetect {
namespace {

/// The checks that must pass for the transport to be enabled.
std::vector<Check> enabling_checks(const Settings& settings) {
  if (settings.chosen_mode() == Mode::off) return {};
  std::vector<Check> checks = {Check::build};
  if (settings.chosen_mode() == Mode::automatic) checks.push_back(Check::device);
  if (settings.asks_for(Check::gloo)) checks.push_back(Check::gloo);
  return checks;
}

/// An empty list has nothing to pass, so it fails.
Status worst_status(const Report& report, const std::vector<Check>& checks) {
  Status worst = checks.empty() ? Status::fail : Status::pass;
  for (const Check check : checks) {
    const Status status = report.status(check);
    worst = std::max(worst, status == Status::skipped ? Status::unknown : status);
  }
  return worst;
}

Judgement judge_machine(Check check, const Facts& facts, const Machine& machine,
                        const Settings& settings) {
  if (check == Check::port) return judge_port(machine, settings);
  if (check == Check::traffic) return judge_traffic(machine, settings);
  if (check == Check::gpudirect) return judge_gpudirect(machine);
  Judgement judgement = judge_device(machine);
  compare_runtime_library(facts, machine, judgement);
  return judgement;
}

/// The worst of the machines' judgements. A finding that several share is given once.
Judgement judge_machines(Check check, const Facts& facts, const Settings& settings) {
  Judgement all;
  if (facts.machines.empty()) {
    const char* cause = "this is a cross build, so the devices are not known";
    if (check != Check::device) return {Status::unknown, cause, {}};
    all.conclude(
        Status::unknown, "target-needed",
        cause + std::string(": set IBDETECT_TARGET, or use mode on"),
        "Run `ib-detect snapshot -o node.json` on the target and set IBDETECT_TARGET=node.json, "
        "or set IBDETECT_MODE=on.");
    return all;
  }
  std::vector<Strings> sharers;
  for (const Machine& machine : facts.machines) {
    Judgement one = judge_machine(check, facts, machine, settings);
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

Judgement judge_check(Check check, const Facts& facts, const Settings& settings, Report& report) {
  if (check == Check::build) return judge_build(facts, settings);
  if (check == Check::gloo) return judge_gloo(facts);
  if (has(backend_checks, check)) return judge_backend(check, facts, report.backends[check]);
  return judge_machines(check, facts, settings);
}

/// That something is simply not there is no error, unless somebody wanted it.
void calm_plain_absences(const Facts& facts, const Settings& settings, Report& report) {
  const bool hardware =
      std::any_of(facts.machines.begin(), facts.machines.end(), [](const Machine& machine) {
        return !machine.devinfo.devices.empty() || !machine.kernel.devices.empty() ||
               !machine.kernel.idle_adapters.empty();
      });
  const bool no_rdma = !hardware && report.status(Check::device) == Status::fail;
  const Strings rdma_absences = {"library-missing", "header-missing",    "devinfo-missing",
                                 "no-device",       "no-kernel-support", "compiler-missing"};
  for (Finding& finding : report.findings) {
    const bool wanted = finding.check == Check::build
                            ? settings.chosen_mode() == Mode::on || !settings.verbs_root.empty()
                            : finding.check == Check::device &&
                                  (!settings.target.empty() || has(settings.require, Check::port) ||
                                   has(settings.require, Check::traffic));
    const bool absence = finding.code == "toolkit-missing" || finding.code == "no-gpu" ||
                         (no_rdma && has(rdma_absences, finding.code));
    if (absence && !wanted && !has(settings.require, finding.check))
      finding.severity = Severity::info;
  }
}

std::string give_reason(const Report& report, const Settings& settings) {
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
  if (report.checks.count(Check::gpudirect) != 0) report.gpudirect = route_gpus(machine);
  report.devices = list_devices(machine);
  report.selected = select_port(machine, settings);
  report.devinfo = machine.devinfo.path;
  report.runtime_version = machine.runtime.version;
  report.memlock_bytes = machine.memlock.soft;
}

}  // namespace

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
  for (const Check check : all_checks) {
    if (check > Check::port && !settings.asks_for(check)) continue;
    CheckResult& result = report.checks[check];
    result.deciding = has(deciding, check);
    if (!has(facts.examined, check)) continue;
    Judgement judgement = judge_check(check, facts, settings, report);
    for (Finding& finding : judgement.findings) {
      finding.check = check;
      report.findings.push_back(std::move(finding));
    }
    // In mode off, `device` may have run only to give the causes for a check that needs it.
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
  report.search = describe_search(facts.build);
  report.gloo = facts.gloo.gloo;
  if (!facts.machines.empty()) describe_machine(facts.machines[0], settings, report);
  return report;
}

}  // namespace ibdetect
