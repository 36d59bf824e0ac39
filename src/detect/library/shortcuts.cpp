#include "detect/library/shortcuts.h"

#include "model/checks.h"
#include "probe/compiler.h"
#include "probe/devinfo.h"
#include "probe/platform.h"
#include "verdict/verdict.h"

namespace ibdetect {
namespace {

bool devices_are_ready(Survey& survey) {
  if (survey.machine() == nullptr) return false;
  const std::vector<Tool> tools = survey.search().possible_tools();
  return tools.size() == 1 && survey.host.ends_at_once(devinfo_command(survey.host, tools[0]));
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
  const Answer devices = survey.host.ask(Query::list, "/sys/class/infiniband/*");
  if (devices.outcome != Outcome::absent && !(devices.ok() && devices.text.empty())) return false;
  const std::vector<Tool> tools = survey.search().possible_tools();
  if (tools.size() != 1) return false;
  survey.host.start(devinfo_command(survey.host, tools[0]));
  survey.facts.platform = probe_platform(survey.host);
  survey.add_this_machine();
  if (!devices_are_ready(survey)) return false;
  survey.examine(Check::device);
  return judge(survey.facts, survey.settings).outcome == Status::fail;
}

}  // namespace ibdetect
