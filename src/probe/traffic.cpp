#include "probe/traffic.h"

#include "probe/runtime_library.h"
#include "support/path.h"
#include "verdict/selection.h"

namespace ibdetect {
namespace {

/// The folder of the libibverbs that a program built here would load, if it needs naming.
std::string traffic_library_dir(Survey& survey) {
  survey.probe(Check::build);
  const auto& verbs = survey.facts.build.verbs;
  return verbs ? private_library_dir(survey.facts.compiler, verbs->library)
               : survey.tool().library_dir;
}

}  // namespace

std::string find_traffic_program(Host& host, const Settings& settings) {
  const std::string name = "ib-detect-traffic";
  const std::string own = host.find_program(
      or_else(settings.traffic_program, join_path(parent_of(host.system("program")), name)));
  return own.empty() ? host.find_program(name) : own;
}

void probe_traffic(Survey& survey) {
  survey.probe(Check::port);
  Machine* machine = survey.machine();
  const auto port = machine == nullptr ? std::nullopt : select_port(*machine, survey.settings);
  if (!port) return;

  TrafficFacts& facts = machine->traffic;
  const EvidenceScope evidence(survey.host);
  facts.program = find_traffic_program(survey.host, survey.settings);
  if (facts.program.empty()) {
    if (evidence.is_complete()) facts.run.ending = Ending::not_started;
    return;
  }
  const Strings arguments = {port->device, std::to_string(port->port),
                             std::to_string(port->gid_index.value_or(0))};
  const Strings env = loader_env(survey.host, traffic_library_dir(survey));
  Command command{"traffic " + join(arguments, " "), {facts.program}, env, false, {}};
  append(command.argv, arguments);
  facts.run = survey.host.run(command);
}

}  // namespace ibdetect
