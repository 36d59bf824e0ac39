#include "detect/gather.h"

#include "checks/platform.h"
#include "checks/survey.h"
#include "checks/verdict.h"

namespace ibdetect {
namespace {

/// The checks that were asked for, and those that they rest on. The slow ones come last.
std::vector<Check> checks_to_run(const Settings& settings) {
  const bool wants_verdict = settings.chosen_mode() != Mode::off && !settings.build.link_only;
  std::vector<Check> wanted = deciding_checks(settings);
  for (const Check check : every_check) {
    const CheckInfo& info = info_of(check);
    const bool unasked = wants_verdict && info.is_standard() && info.runs_unasked(settings);
    if (!settings.stop_early && (unasked || settings.asks_for(check))) wanted.push_back(check);
  }
  std::vector<Check> checks;
  for (const bool slow : {false, true}) {
    for (const Check check : every_check) {
      const auto rests_on_it = [&](Check asked) { return rests_on(asked, check); };
      if (info_of(check).is_slow == slow && std::ranges::any_of(wanted, rests_on_it))
        checks.push_back(check);
    }
  }
  return checks;
}

void start_commands(Survey& survey, std::vector<Check> checks) {
  std::ranges::reverse(checks);  // the slow ones first
  for (const Check check : checks) {
    if (info_of(check).start != nullptr) info_of(check).start(survey);
  }
}

/// Makes the surveyed host the machine where the job will run.
void add_this_machine(Survey& survey) {
  Machine& machine = survey.facts.machines.emplace_back();
  machine.given_devinfo = survey.settings.devinfo;
  machine.timeout = survey.settings.seconds();
  machine.platform = survey.facts.platform;
  for (const std::string& name : job_variables())
    machine.environment.values[name] = survey.host.env(name);
}

}  // namespace

Facts gather(Host& host, const Settings& settings, Hardware hardware,
             std::function<std::vector<Machine>()> targets) {
  Facts facts;
  Survey survey(host, settings, facts);
  survey.targets = std::move(targets);
  for (const std::string& name : settings.plan_variables) facts.user.values[name] = host.env(name);
  const std::vector<Check> checks = checks_to_run(settings);
  if (checks.empty()) return facts;

  facts.compiler = find_compiler(host, settings);
  survey.is_local = hardware != Hardware::never && !may_be_cross(facts.compiler);
  start_commands(survey, checks);
  describe_compiler(host, facts.compiler);
  facts.platform = probe_platform(host);
  survey.is_local =
      hardware == Hardware::always || (hardware == Hardware::unless_cross && !facts.compiler.cross);
  if (survey.is_local) add_this_machine(survey);
  start_commands(survey, checks);

  for (const Check check : checks) {
    survey.probe(check);
    facts.examined.push_back(check);
    if (settings.stop_early && judge(settings, facts).report.outcome == Status::fail) break;
  }
  return facts;
}

}  // namespace ibdetect
