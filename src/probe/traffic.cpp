#include "probe/traffic.h"

#include "probe/runtime_library.h"
#include "support/path.h"

namespace ibdetect {

TrafficFacts probe_traffic(Host& host, const Settings& settings, const Selection& port,
                           const std::string& library_dir) {
  const std::string name = "ib-detect-traffic";
  const std::size_t gaps = host.gaps();
  TrafficFacts facts;
  facts.program = host.find_program(
      or_else(settings.traffic_program, join_path(parent_of(host.system("program")), name)));
  if (facts.program.empty()) facts.program = host.find_program(name);
  if (facts.program.empty()) {
    if (host.gaps() == gaps) facts.run.ending = Ending::not_started;
    return facts;
  }
  const Strings arguments = {port.device, std::to_string(port.port),
                             std::to_string(port.gid_index.value_or(0))};
  Command command{
      "traffic " + join(arguments, " "), {facts.program}, loader_env(host, library_dir), false, {}};
  append(command.argv, arguments);
  facts.run = host.run(command);
  return facts;
}

}  // namespace ibdetect
