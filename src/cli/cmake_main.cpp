// The program that the CMake package runs. It takes KEY=VALUE pairs and prints a CMake script.
// PackageQuestion lists the keys.
#include <cstdio>

#include "cli/failure.h"
#include "cli/interrupt.h"
#include "detect/examine.h"
#include "host/live_host.h"
#include "ibdetect/detect.h"
#include "render/render.h"

namespace ibdetect {
namespace {

/// A CMake list cannot carry every value, so one argument may hold several pairs between these.
constexpr const char* pair_separator = "\x1e";

PackageQuestion read_question(const Strings& arguments) {
  PackageQuestion question;
  Strings keys = split(
      "required optional earlier compiler flags flag_list traffic_program proof_dir names", " ");
  keys.append_range(package_variables());
  for (const std::string& pair : split(join(arguments, pair_separator), pair_separator)) {
    const std::string key = pair.substr(0, pair.find('='));
    if (!std::ranges::contains(keys, key))
      throw Error("'" + key + "' is not a key that ib-detect-cmake knows");
    question.values[key] = after(pair, "=");
  }

  LiveHost host(0, nullptr);
  Strings from_environment;
  for (const Setting& setting : setting_table()) from_environment.push_back(setting.variable());
  for (const std::string& name : from_environment)
    question.values[name] = or_else(question.first(name), host.env(name));
  // Commas separate snapshots too, unless the text names a file as it stands.
  std::string& target = question.values["IBDETECT_TARGET"];
  if (!host.exists(target)) target = replace_all(target, ",", ";");
  return question;
}

Examination examine_for_cmake(const PackageQuestion& question) {
  Settings settings = question.settings();
  const InterruptGuard guard;
  settings.cancel = InterruptGuard::flag();
  try {
    return examine(settings);
  } catch (const Error& error) {
    for (const std::string& path : settings.target) {
      if (std::string_view(error.what()).contains(path))
        throw Error("IBDETECT_TARGET: " + std::string(error.what()));
    }
    throw;
  }
}

}  // namespace
}  // namespace ibdetect

int main(int argc, char** argv) {
  using namespace ibdetect;
  try {
    const PackageQuestion question = read_question({argv + 1, argv + argc});
    Examination seen = examine_for_cmake(question);
    // A CMake variable is the user's own setting too, and comes before the environment's.
    for (auto& [name, value] : seen.facts.user.values) value = or_else(question.first(name), value);
    const std::string script = render_cmake(seen.report, plan_package(question, seen));
    return std::fputs(script.c_str(), stdout) >= 0 && std::fflush(stdout) == 0 ? 0 : 1;
  } catch (const std::exception& error) {
    static_cast<void>(std::fputs(printable(explain(error)).c_str(), stderr));
    return 2;
  }
}
