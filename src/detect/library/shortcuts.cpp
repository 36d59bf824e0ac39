#include "detect/library/shortcuts.h"

#include "detect/this_machine.h"
#include "model/checks.h"
#include "probe/compiler.h"
#include "probe/devinfo.h"
#include "probe/kernel.h"
#include "probe/platform.h"
#include "verdict/verdict.h"

namespace ibdetect {
namespace {

/// The run of ibv_devinfo, if there is one and no link test can lead to another.
std::optional<Command> sure_devinfo_command(Survey& survey) {
  const auto [tool, is_sure] = survey.search().guess_tool();
  if (!is_sure || tool.path.empty()) return std::nullopt;
  return devinfo_command(survey.host, tool);
}

bool devices_are_ready(Survey& survey) {
  if (survey.machine() == nullptr) return false;
  const auto command = sure_devinfo_command(survey);
  return command && survey.host.ends_at_once(*command);
}

}  // namespace

void examine_until_one_fails(Survey& survey, std::vector<Check> checks) {
  const bool devices_first = has(checks, Check::device) && devices_are_ready(survey);
  std::stable_partition(checks.begin(), checks.end(), [&](Check check) {
    return rests_on(check, Check::device) == devices_first;
  });
  for (const Check check : checks) {
    survey.examine(check);
    if (judge(survey.facts, survey.settings).outcome == Status::fail) return;
  }
}

bool fails_for_want_of_a_device(Survey& survey) {
  if (!is_plainly_native(survey.facts.compiler)) return false;
  const Answer devices = survey.host.ask(Query::list, device_dir("*"));
  if (devices.outcome != Outcome::absent && !(devices.ok() && devices.text.empty())) return false;
  const auto command = sure_devinfo_command(survey);
  if (!command) return false;
  survey.host.start(*command);
  survey.facts.platform = probe_platform(survey.host);
  add_this_machine(survey);
  if (!survey.host.ends_at_once(*command)) return false;
  survey.examine(Check::device);
  return judge(survey.facts, survey.settings).outcome == Status::fail;
}

}  // namespace ibdetect
