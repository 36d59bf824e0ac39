#include "checks/fixes.h"
#include "checks/port/port_faults.h"
#include "checks/port/selection.h"
#include "checks/traffic/traffic.h"

namespace ibdetect {

Judgement judge_traffic(const Facts& facts, const Machine& machine, const Settings& settings) {
  if (!select_port(machine, settings))
    return {judge_port(facts, machine, settings).status, "no port is selected to test", {}};
  const Selection& port = machine.get<TrafficFacts>().place;
  const std::string where = port.device + ":" + std::to_string(port.port);
  const Process& run = machine.get<TrafficFacts>().run;
  const std::string failure = excerpt(after(run.out, "failed: "));
  Judgement judgement;
  if (run.ending == Ending::unrecorded) {
    judgement.conclude(Status::unknown, code::not_recorded,
                       "no traffic test on " + where + " was recorded",
                       "Record again, with: ib-detect snapshot --with traffic");
  } else if (machine.get<TrafficFacts>().program.empty()) {
    judgement.conclude(Status::unknown, code::traffic_unavailable,
                       "the program ib-detect-traffic was not found beside this one or on PATH",
                       install_command(machine.platform, Package::verbs_dev) +
                           "  # then build and install ib-detect again");
  } else if (run.succeeded() && trim(run.out) == "ok") {
    judgement.summary = "an RDMA write crossed a loopback pair on " + where;
  } else if (run.ending == Ending::exited && !failure.empty()) {
    const bool out_of_memory =
        failure.contains("allocate memory") || failure.contains("not permitted");
    judgement.conclude(
        Status::fail, code::traffic_failed, "the loopback test failed on " + where + ": " + failure,
        out_of_memory && machine.get<Memlock>().soft
            ? memlock_fix(machine.platform, machine.get<Memlock>(), ample_memlock)
            : "Check the GID's address and that the MTU is at least 1024, see `dmesg`, "
              "or try another --device.");
  } else {
    const std::string how = run.ending == Ending::timed_out ? timeout_text(machine.timeout)
                            : run.ending == Ending::signalled
                                ? "crashed with signal " + std::to_string(run.code)
                                : "gave no answer: " + excerpt(run.err);
    judgement.conclude(Status::unknown, code::traffic_unavailable,
                       machine.get<TrafficFacts>().program + " " + how,
                       "Run it by hand: " + shell_word(machine.get<TrafficFacts>().program) + " " +
                           shell_word(port.device) + " " + std::to_string(port.port) + " " +
                           std::to_string(port.gid_index.value_or(0)));
  }
  return judgement;
}

}  // namespace ibdetect
