#include "detect/gather.h"

#include "detect/proof_keeping_host.h"
#include "model/checks.h"
#include "probe/compiler.h"
#include "probe/devinfo.h"
#include "probe/platform.h"
#include "probe/survey.h"
#include "verdict/verdict.h"

namespace ibdetect {
namespace {

using Checks = std::vector<Check>;

bool runs_unasked(Check check, const Settings& settings) {
  if (settings.chosen_mode() == Mode::off || settings.build.link_only) return false;
  // A check of the fabric runs on every rank of a launch, and none of them needs a compiler for it.
  return check != Check::build || settings.purpose != Purpose::check || settings.peers.empty();
}

/// The checks that were asked for, and those that they rest on.
Checks checks_to_run(const Settings& settings) {
  Checks wanted = deciding_checks(settings);
  for (const CheckInfo& info : check_table) {
    const bool standard = info.is_standard() && runs_unasked(info.check, settings);
    if (!settings.stop_early && (standard || settings.asks_for(info.check)))
      wanted.push_back(info.check);
  }
  Checks checks;
  for (const Check check : every_check()) {
    const auto rests_on_it = [&](Check asked) { return rests_on(asked, check); };
    if (std::any_of(wanted.begin(), wanted.end(), rests_on_it)) checks.push_back(check);
  }
  return checks;
}

void add_this_machine(Survey& survey) {
  Machine& machine = survey.facts.machines.emplace_back();
  machine.settings = survey.settings;
  machine.platform = survey.facts.platform;
  for (const std::string& name : job_variables())
    machine.environment.values[name] = survey.host.env(name);
}

void examine(Survey& survey, Check check) {
  survey.probe(check);
  if (!has(survey.facts.examined, check)) survey.facts.examined.push_back(check);
}

/// Starts the likeliest link test and ibv_devinfo, so that they run beside all the other work.
/// A wrong guess costs only time, because each probe asks for exactly the command that it needs.
void prefetch(Survey& survey, const Checks& checks, bool machine_is_likely) {
  const bool wants_devices = has(checks, Check::device);
  // Under --quiet, a prompt "no device" makes the link test needless.
  if (has(checks, Check::build) && !(survey.settings.stop_early && wants_devices))
    survey.search().start_link();
  if (!wants_devices || !machine_is_likely) return;
  const std::vector<Tool> tools = survey.search().possible_tools();
  if (!tools.empty()) survey.host.start(devinfo_command(survey.host, tools[0]));
}

/// The link test is the slowest, so it is collected last.
void examine_all(Survey& survey, Checks checks) {
  std::stable_partition(checks.begin(), checks.end(),
                        [](Check check) { return !rests_on(check, Check::build); });
  for (const Check check : checks) examine(survey, check);
}

bool devices_are_ready(Survey& survey) {
  if (survey.machine() == nullptr) return false;
  const std::vector<Tool> tools = survey.search().possible_tools();
  return tools.size() == 1 && survey.host.ends_at_once(devinfo_command(survey.host, tools[0]));
}

/// The --quiet shortcut: it examines one check at a time, and stops at the first that fails the
/// outcome. Devices come first if ibv_devinfo has answered already, and otherwise last.
void examine_until_one_fails(Survey& survey, Checks checks) {
  const bool devices_first = has(checks, Check::device) && devices_are_ready(survey);
  std::stable_partition(checks.begin(), checks.end(), [&](Check check) {
    return rests_on(check, Check::device) == devices_first;
  });
  for (const Check check : checks) {
    examine(survey, check);
    if (judge(survey.facts, survey.settings).outcome == Status::fail) return;
  }
}

/// The shortest way under --quiet, which runs neither the compiler nor pkg-config. They could only
/// reveal a cross build, or another ibv_devinfo, and none can list a device that the kernel lacks.
bool fails_for_want_of_a_device(Survey& survey) {
  if (!is_plainly_native(survey.facts.compiler)) return false;
  const Answer devices = survey.host.ask(Query::list, "/sys/class/infiniband/*");
  if (devices.outcome != Outcome::absent && !(devices.ok() && devices.text.empty())) return false;
  const std::vector<Tool> tools = survey.search().possible_tools();
  if (tools.size() != 1) return false;
  survey.host.start(devinfo_command(survey.host, tools[0]));
  survey.facts.platform = probe_platform(survey.host);
  add_this_machine(survey);
  if (!devices_are_ready(survey)) return false;
  examine(survey, Check::device);
  return judge(survey.facts, survey.settings).outcome == Status::fail;
}

}  // namespace

Facts gather(Host& examined, const Settings& settings, Hardware hardware) {
  std::optional<ProofKeepingHost> keeper;
  if (!settings.build.proof_dir.empty()) keeper.emplace(examined, settings.build.proof_dir);
  Host& host = keeper ? *keeper : examined;
  Survey survey(host, settings);
  Facts& facts = survey.facts;
  for (const std::string& name : settings.plan_variables) facts.user.values[name] = host.env(name);
  const Checks checks = checks_to_run(settings);
  if (checks.empty()) return facts;

  facts.compiler = find_compiler(host, settings);
  if (settings.stop_early && hardware != Hardware::never && has(checks, Check::device)) {
    Survey glance(host, settings);
    glance.facts = facts;
    if (fails_for_want_of_a_device(glance)) return std::move(glance.facts);
  }
  prefetch(survey, checks, hardware != Hardware::never && !may_be_cross(facts.compiler));
  if (has(checks, Check::build) || has(checks, Check::device)) survey.search().start_pkg_config();
  describe_compiler(host, facts.compiler);
  facts.platform = probe_platform(host);
  const bool is_local =
      hardware == Hardware::always || (hardware == Hardware::unless_cross && !facts.compiler.cross);
  if (is_local) add_this_machine(survey);
  prefetch(survey, checks, is_local);  // again, now that the compiler has named its folders

  if (settings.stop_early) {
    examine_until_one_fails(survey, checks);
  } else {
    examine_all(survey, checks);
  }
  return std::move(facts);
}

}  // namespace ibdetect
