#include "support/names.h"

#include "ibdetect/detect.h"
#include "support/text.h"

namespace ibdetect {

const char* to_string(Check check) {
  constexpr std::array names = {"build", "device", "port", "traffic",  "gloo",
                                "cuda",  "rocm",   "ipu",  "gpudirect"};
  return names.at(static_cast<std::size_t>(check));
}

const char* to_string(Mode mode) {
  return std::array{"auto", "on", "off"}.at(static_cast<std::size_t>(mode));
}

const char* to_string(Status status) {
  return std::array{"skipped", "pass", "unknown", "fail"}.at(static_cast<std::size_t>(status));
}

const char* to_string(Severity severity) {
  return std::array{"info", "warning", "error"}.at(static_cast<std::size_t>(severity));
}

std::vector<Check> parse_checks(const std::string& list, const std::string& source) {
  Strings names;
  for (const Check check : all_checks) names.emplace_back(to_string(check));
  const std::string choices = "; the checks are " + join(names, ", ");
  std::vector<Check> checks;
  for (const std::string& name : split(list, ", \t\r\n")) {
    const auto found = std::find(names.begin(), names.end(), lower(name));
    if (found == names.end()) throw Error(source + ": '" + name + "' is not a check" + choices);
    checks.push_back(all_checks.at(static_cast<std::size_t>(found - names.begin())));
  }
  if (checks.empty()) throw Error(source + ": the list is empty" + choices);
  return checks;
}

Mode parse_mode(const std::string& text, const std::string& source) {
  if (lower(trim(text)) == "auto") return Mode::automatic;
  if (const auto on = parse_switch(text)) return *on ? Mode::on : Mode::off;
  throw Error(source + ": '" + text + "' is not a mode; use auto, on or off");
}

double parse_positive(const std::string& text, const std::string& source) {
  const std::string number(trim(text));
  const auto value = leading_decimal("0" + number);
  const bool only_a_number = number.find_first_not_of("0123456789.") == std::string::npos &&
                             number.find('.') == number.rfind('.');
  if (!value || !only_a_number || *value <= 0) {
    throw Error(source + ": '" + text + "' is not a number above 0");
  }
  return *value;
}

}  // namespace ibdetect
