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
  if (!search_) search_.emplace(host, settings, facts.compiler);
  search_->update();
  return *search_;
}

Tool Survey::tool() {
  const std::vector<Tool> tools = search().possible_tools();
  if (tools.size() <= 1) return tools.empty() ? Tool{} : tools[0];
  probe(Check::build);
  return search().tool(facts.build);
}

void probe_build(Survey& survey) { survey.facts.build = survey.search().finish(); }

}  // namespace ibdetect
