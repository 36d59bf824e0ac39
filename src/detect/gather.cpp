#include "detect/gather.h"

#include "detect/library/shortcuts.h"
#include "detect/this_machine.h"
#include "model/checks.h"
#include "probe/compiler.h"
#include "probe/devinfo.h"
#include "probe/platform.h"
#include "probe/proof_keeping_host.h"
#include "probe/survey.h"
#include "verdict/verdict.h"

namespace ibdetect {
namespace {

using Checks = std::vector<Check>;

bool runs_unasked(Check check, const Settings& settings) {
  if (settings.chosen_mode() == Mode::off || settings.build.link_only) return false;
  if (check == Check::port) return settings.looks_at_ports();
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
    if (any_passes(wanted, rests_on_it)) checks.push_back(check);
  }
  return checks;
}

/// Starts the likeliest link test and ibv_devinfo, so that they run beside all the other work.
/// A wrong guess costs only time, because each probe asks for exactly the command that it needs.
void prefetch(Survey& survey, const Checks& checks, bool machine_is_likely) {
  const bool wants_devices = has(checks, Check::device);
  // Under --quiet, a prompt "no device" makes the link test needless.
  if (has(checks, Check::build) && !(survey.settings.stop_early && wants_devices))
    survey.search().start_link();
  if (!wants_devices || !machine_is_likely) return;
  const Tool tool = survey.search().guess_tool().likeliest;
  if (!tool.path.empty()) survey.host.start(devinfo_command(survey.host, tool));
}

/// The link test is the slowest, so it is collected last.
void examine_all(Survey& survey, const Checks& checks) {
  for (const bool needs_the_link : {false, true}) {
    for (const Check check : checks) {
      if (rests_on(check, Check::build) == needs_the_link) survey.examine(check);
    }
  }
}

Facts run_probes(Host& host, const Settings& settings, Hardware hardware) {
  Facts facts;
  Survey survey(host, settings, facts);
  for (const std::string& name : settings.plan_variables) facts.user.values[name] = host.env(name);
  const Checks checks = checks_to_run(settings);
  if (checks.empty()) return facts;

  facts.compiler = find_compiler(host, settings);
  if constexpr (!serves_only_cmake) {
    if (settings.stop_early && hardware != Hardware::never && has(checks, Check::device)) {
      Facts glanced = facts;
      Survey glance(host, settings, glanced);
      if (fails_for_want_of_a_device(glance)) {
        facts = std::move(glanced);
        return facts;
      }
    }
  }
  prefetch(survey, checks, hardware != Hardware::never && !may_be_cross(facts.compiler));
  if (has(checks, Check::build) || has(checks, Check::device)) survey.search().start_pkg_config();
  describe_compiler(host, facts.compiler);
  facts.platform = probe_platform(host);
  const bool is_local =
      hardware == Hardware::always || (hardware == Hardware::unless_cross && !facts.compiler.cross);
  if (is_local) add_this_machine(survey);
  prefetch(survey, checks, is_local);  // again, now that the compiler has named its folders

  if (!settings.stop_early) {
    examine_all(survey, checks);
  } else if constexpr (!serves_only_cmake) {
    examine_until_one_fails(survey, checks);
  }
  return facts;
}

}  // namespace

Facts gather(Host& host, const Settings& settings, Hardware hardware) {
  if (settings.build.proof_dir.empty()) return run_probes(host, settings, hardware);
  ProofKeepingHost keeper(host, settings.build.proof_dir);
  return run_probes(keeper, settings, hardware);
}

}  // namespace ibdetect
