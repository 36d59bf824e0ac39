#include "model/checks.h"

#include "ibdetect/detect.h"

namespace ibdetect {

const char* to_string(Check check) { return info_of(check).name; }

const char* to_string(Mode mode) {
  return std::array{"auto", "on", "off"}.at(static_cast<std::size_t>(mode));
}

const char* to_string(Status status) {
  return std::array{"skipped", "pass", "unknown", "fail"}.at(static_cast<std::size_t>(status));
}

const char* to_string(Severity severity) {
  return std::array{"info", "warning", "error"}.at(static_cast<std::size_t>(severity));
}

const BackendInfo& backend_info(Check check) {
  for (const BackendInfo& backend : backend_table) {
    if (backend.check == check) return backend;
  }
  throw std::logic_error(to_string(check) + std::string(" is no backend"));
}

std::vector<Check> every_check() {
  std::vector<Check> checks;
  for (const CheckInfo& info : check_table) checks.push_back(info.check);
  return checks;
}

Strings check_names() {
  Strings names;
  for (const CheckInfo& info : check_table) names.push_back(info.name);
  return names;
}

std::vector<Check> parse_checks(const std::string& list, const std::string& source) {
  const std::string choices = "; the checks are " + join(check_names(), ", ");
  std::vector<Check> checks;
  for (const std::string& name : split(list, ",; \t\r\n")) {
    const CheckInfo* found =
        first_that(check_table, [&](const CheckInfo& info) { return info.name == lower(name); });
    if (found == nullptr) throw Error(source + ": '" + name + "' is not a check" + choices);
    checks.push_back(found->check);
  }
  if (checks.empty()) throw Error(source + ": the list is empty" + choices);
  return checks;
}

}  // namespace ibdetect
