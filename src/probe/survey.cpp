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
  VerbsSearch::ToolGuess guess = search().guess_tool();
  if (guess.is_sure) return std::move(guess.likeliest);
  probe(Check::build);
  return search().tool(facts.build);
}

void probe_build(Survey& survey) { survey.facts.build = survey.search().finish(); }

void Survey::examine(Check check) {
  probe(check);
  if (!has(facts.examined, check)) facts.examined.push_back(check);
}

}  // namespace ibdetect
