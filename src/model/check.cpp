#include "model/check.h"

#include "ibdetect/detect.h"

namespace ibdetect {
namespace {

struct CheckRow {
  const char* name;
  const CheckInfo* info;
};

constexpr std::array check_rows = {
#define IBDETECT_CHECK(check) CheckRow{.name = #check, .info = &check##_check},
#include "ibdetect/checks.def"
};

}  // namespace

const CheckInfo& info_of(Check check) {
  return *check_rows.at(static_cast<std::size_t>(check)).info;
}

const char* to_string(Check check) { return check_rows.at(static_cast<std::size_t>(check)).name; }

const char* to_string(Mode mode) {
  return std::array{"auto", "on", "off"}.at(static_cast<std::size_t>(mode));
}

const char* to_string(Status status) {
  return std::array{"skipped", "pass", "unknown", "fail"}.at(static_cast<std::size_t>(status));
}

const char* to_string(Severity severity) {
  return std::array{"info", "warning", "error"}.at(static_cast<std::size_t>(severity));
}

bool rests_on(Check upper, Check base) {
  std::optional<Check> step = upper;
  while (step && *step != base) step = info_of(*step).needs;
  return step.has_value();
}

Strings check_names() {
  Strings names;
  for (const CheckRow& row : check_rows) names.emplace_back(row.name);
  return names;
}

std::vector<Check> parse_checks(const std::string& list, const std::string& source) {
  const Strings names = check_names();
  const std::string choices = "; the checks are " + join(names, ", ");
  std::vector<Check> checks;
  for (const std::string& name : split(list, ",; \t\r\n")) {
    const auto found = std::ranges::find(names, lower(name));
    if (found == names.end()) throw Error(source + ": '" + name + "' is not a check" + choices);
    checks.push_back(static_cast<Check>(found - names.begin()));
  }
  if (checks.empty()) throw Error(source + ": the list is empty" + choices);
  return checks;
}

}  // namespace ibdetect
