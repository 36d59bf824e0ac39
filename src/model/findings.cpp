#include "model/findings.h"

#include <array>
#include <stdexcept>

#include "support/text.h"

namespace ibdetect {
namespace {

struct FindingInfo {
  const char* name;
  Absence absence;
  Effect effect;
};

constexpr std::array finding_table = {
#define IBDETECT_FINDING(name, absence, effect, meaning) \
  FindingInfo{#name, Absence::absence, Effect::effect},
#include "model/findings.def"
};

const FindingInfo& info_of(Code code) { return finding_table.at(static_cast<std::size_t>(code)); }

}  // namespace

std::string code_name(Code code) { return replace_all(info_of(code).name, "_", "-"); }

Code code_of(const Finding& finding) {
  const std::string name = replace_all(finding.code, "-", "_");
  for (std::size_t at = 0; at < finding_table.size(); ++at) {
    if (name == finding_table.at(at).name) return static_cast<Code>(at);
  }
  throw std::logic_error(finding.code + " is no finding code");
}

Absence absence_of(const Finding& finding) { return info_of(code_of(finding)).absence; }

Effect effect_of(const Finding& finding) {
  return finding.severity == Severity::info ? Effect::none : info_of(code_of(finding)).effect;
}

}  // namespace ibdetect
