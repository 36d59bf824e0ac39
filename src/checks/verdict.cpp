#include "checks/verdict.h"

#include "checks/backend/backend.h"
#include "checks/device/device.h"
#include "model/check.h"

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
Judgement judge_targets(const CheckInfo& info, const Facts& facts, const Settings& settings) {
  Judgement all;
  Strings messages;
  Strings labels;  // of the machine that gave each message
  for (const Machine& machine : facts.machines) {
    Judgement one = info.judge_machine(facts, machine, settings);
    if (all.summary.empty() || all.status < one.status) {
      all.status = one.status;
      all.summary = "on " + machine.label + ", " + one.summary;
    }
    for (Note& finding : one.notes) {
      const bool is_new = !std::ranges::contains(messages, finding.message);
      messages.push_back(finding.message);
      labels.push_back(machine.label);
      if (is_new) all.notes.push_back(std::move(finding));
    }
  }
  for (Note& finding : all.notes) {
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
      Severity::warning, code::target_needed, judgement.summary,
      "Run `ib-detect snapshot -o node.json` on the target and set IBDETECT_TARGET=node.json, "
      "or set IBDETECT_MODE=on.");
  return judgement;
}

Judgement judge_check(Check check, const Facts& facts, const Settings& settings, Report& report) {
  const CheckInfo& info = info_of(check);
  if (info.backend != nullptr) return judge_backend(check, facts, report.backends[check]);
  if (info.judge != nullptr) return info.judge(facts, settings);
  if (facts.machines.empty()) return judge_without_machine(check);
  if (!facts.machines[0].label.empty()) return judge_targets(info, facts, settings);
  return info.judge_machine(facts, facts.machines[0], settings);
}

/// Whether the user asked for what the check looks for, so that its absence is an error.
bool is_wanted(Check check, const Settings& settings) {
  const auto rests_on_it = [&](Check required) { return rests_on(required, check); };
  if (std::ranges::any_of(settings.require, rests_on_it)) return true;
  if (check == Check::build) return settings.insists() || !settings.verbs_root.empty();
  return check == Check::device && !settings.target.empty();
}

/// That something is simply not there is no error, unless somebody wanted it.
void calm_plain_absences(Examination& seen) {
  const bool hardware = std::ranges::any_of(seen.facts.machines, [](const Machine& machine) {
    return !machine.get<DevinfoFacts>().devices.empty() ||
           !machine.get<KernelFacts>().devices.empty() ||
           !machine.get<KernelFacts>().idle_adapters.empty();
  });
  const bool no_rdma = !hardware && seen.report.status(Check::device) == Status::fail;
  for (Note& note : seen.notes) {
    const Absence absence = note.kind.absence;
    const bool is_plain =
        absence == Absence::always || (absence == Absence::without_rdma && no_rdma);
    if (is_plain && !is_wanted(note.check, seen.settings)) note.severity = Severity::info;
  }
}

void judge_checks(Examination& seen, const std::vector<Check>& deciding) {
  const Settings& settings = seen.settings;
  for (const Check check : every_check) {
    if (!info_of(check).is_standard() && !settings.asks_for(check)) continue;
    CheckResult& result = seen.report.checks[check];
    result.deciding = std::ranges::contains(deciding, check);
    if (!std::ranges::contains(seen.facts.examined, check)) continue;
    Judgement judgement = judge_check(check, seen.facts, settings, seen.report);
    for (Note& note : judgement.notes) {
      note.check = check;
      seen.notes.push_back(std::move(note));
    }
    // In mode off, a check may have run only to give the causes for one that rests on it.
    const bool is_asked =
        settings.asks_for(check) || (check == Check::build && settings.asks_for(Check::link));
    if (seen.report.mode == Mode::off && !is_asked) continue;
    result.status = judgement.status;
    result.summary = std::move(judgement.summary);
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
  if (settings.build.link_only && report.enabled) clauses.emplace_back("no adapter was looked for");
  if (report.mode == Mode::automatic && report.passed(Check::build) &&
      report.status(Check::device) == Status::fail) {
    clauses.emplace_back("to build for other machines, use mode on or IBDETECT_TARGET");
  }
  if (report.enabled && report.passed(Check::device) &&
      report.status(Check::port) == Status::fail) {
    clauses.emplace_back("but a job would fail now: " + report.checks.at(Check::port).summary);
  }
  return join(clauses, "; ");
}

}  // namespace

std::vector<Check> enabling_checks(const Settings& settings) {
  using Role = CheckInfo::Role;
  std::vector<Check> checks;
  if (settings.chosen_mode() == Mode::off) return checks;
  const auto needs_library = [&](Check check) {
    return settings.asks_for(check) && rests_on(check, Check::build);
  };
  if (settings.build.link_only && !std::ranges::any_of(every_check, needs_library))
    return {Check::headers};
  for (const Check check : every_check) {
    const Role role = info_of(check).role;
    if (role == Role::always ||
        (role == Role::in_auto_mode && settings.chosen_mode() == Mode::automatic) ||
        (role == Role::if_requested && settings.asks_for(check))) {
      checks.push_back(check);
    }
  }
  return checks;
}

std::vector<Check> deciding_checks(const Settings& settings) {
  std::vector<Check> checks = settings.require;
  if (checks.empty() || settings.insists()) {
    for (const Check check : enabling_checks(settings)) checks.push_back(check);
  }
  return checks;
}

Examination judge(Settings settings, Facts facts) {
  Examination seen{.settings = std::move(settings), .facts = std::move(facts)};
  Report& report = seen.report;
  report.mode = seen.settings.chosen_mode();
  const std::vector<Check> deciding = deciding_checks(seen.settings);
  judge_checks(seen, deciding);
  calm_plain_absences(seen);
  std::ranges::stable_sort(seen.notes, std::greater(), &Note::severity);
  report.findings.assign(seen.notes.begin(), seen.notes.end());

  const Status transport = worst_status(report, enabling_checks(seen.settings));
  report.enabled = transport == Status::pass;
  report.undecided = transport == Status::unknown;
  report.outcome = worst_status(report, deciding);
  report.requirements_met =
      report.outcome == Status::pass || (seen.settings.require.empty() && !seen.settings.insists());
  report.reason = give_reason(report, seen.settings);
  for (const Check check : every_check) {
    if (const auto describe = info_of(check).describe) describe(seen.facts, seen.settings, report);
  }
  return seen;
}

bool is_only_about_the_fabric(const Report& report) {
  return report.status(Check::fabric) != Status::skipped &&
         report.status(Check::build) == Status::skipped;
}

}  // namespace ibdetect
