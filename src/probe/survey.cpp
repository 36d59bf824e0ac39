#include "probe/survey.h"

#include "ibdetect/detect.h"
#include "model/checks.h"

namespace ibdetect {

void Survey::probe(Check check) {
  if (has(probed_, check)) return;
  probed_.push_back(check);
#define IBDETECT_CHECK(name, ...)                         \
  if constexpr (is_compiled(Check::name)) {               \
    if (check == Check::name) return probe_##name(*this); \
  }
#include "ibdetect/checks.def"
  throw Error(std::string("this program was compiled without the check ") + to_string(check));
}

VerbsSearch& Survey::search() {
  search_.update();
  return search_;
}

Tool Survey::tool() {
  const std::vector<Tool> tools = search().possible_tools();
  if (tools.size() <= 1) return tools.empty() ? Tool{} : tools[0];
  probe(Check::build);
  return search().tool(facts.build);
}

void probe_build(Survey& survey) { survey.facts.build = survey.search().finish(); }

void Survey::examine(Check check) {
  probe(check);
  if (!has(facts.examined, check)) facts.examined.push_back(check);
}

void Survey::add_this_machine() {
  std::vector<Machine>(1).swap(facts.machines);
  Machine& here = facts.machines[0];
  here.given_devinfo = settings.devinfo;
  here.timeout = settings.seconds();
  here.platform = facts.platform;
  if constexpr (is_compiled(Check::port)) {
    for (const std::string& name : job_variables()) here.environment.values[name] = host.env(name);
  }
}

}  // namespace ibdetect
