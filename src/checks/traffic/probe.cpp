#include "checks/traffic/traffic.h"

#include "checks/build/runtime_library.h"
#include "checks/build/search.h"
#include "checks/port/selection.h"
#include "support/path.h"

namespace ibdetect {
namespace {

/// The folder of the libibverbs that a program built here would load, if it needs naming.
std::string traffic_library_dir(Survey& survey) {
  // With only one library to choose from, the link test cannot change the answer.
  if (verbs_search(survey).library_count() <= 1)
    return private_library_dir(survey.facts.compiler, verbs_search(survey).first_library());
  survey.probe(Check::build);
  const auto& verbs = survey.facts.get<BuildFacts>().verbs;
  return verbs ? private_library_dir(survey.facts.compiler, verbs->library)
               : devinfo_tool(survey).library_dir;
}

void probe_traffic(Survey& survey) {
  survey.probe(Check::port);
  Machine* machine = survey.machine();
  const auto port = machine == nullptr ? std::nullopt : select_port(*machine, survey.settings);
  if (!port) return;

  auto& facts = machine->edit<TrafficFacts>();
  facts.place = *port;
  find_traffic_program(survey, facts);
  if (facts.program.empty()) return;
  const Strings arguments = {port->device, std::to_string(port->port),
                             std::to_string(port->gid_index.value_or(0))};
  Command command{"traffic " + join(arguments, " "), {facts.program}, facts.env, false, {}};
  command.argv.append_range(arguments);
  facts.run = survey.host.run(command);
}

}  // namespace

void find_traffic_program(Survey& survey, TrafficFacts& facts) {
  Host& host = survey.host;
  const std::string name = "ib-detect-traffic";
  const EvidenceScope evidence(host);
  facts.program = host.find_program(
      or_else(survey.settings.traffic_program, join_path(parent_of(host.system("program")), name)));
  if (facts.program.empty()) facts.program = host.find_program(name);
  if (!facts.program.empty()) {
    facts.env = loader_env(host, traffic_library_dir(survey));
  } else if (evidence.is_complete()) {
    facts.run.ending = Ending::not_started;
  }
}

constinit const CheckInfo traffic_check = {
    .passes_when = "an RDMA write crosses a loopback connection on the selected port",
    .needs = Check::port,
    .looks_at_ports = true,
    .guards_jobs = true,
    .probe = probe_traffic,
    .judge_machine = judge_traffic,
};

}  // namespace ibdetect
