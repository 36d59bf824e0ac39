#include "verdict/fates.h"
#include "verdict/jobs/selection.h"
#include "verdict/judgement.h"

namespace ibdetect {

void add_details(const Facts& facts, const Settings& settings, Report& report) {
  for (const Candidate& tried : facts.build.candidates)
    report.search.push_back({source_name(tried.source), tried.library, describe_fate(tried).text});
  report.gloo = facts.gloo.gloo;
  if (facts.fabric) report.nodes_at_fault = facts.fabric->nodes_at_fault;
  if (facts.machines.empty()) return;

  const Machine& machine = facts.machines[0];
  if (report.checks.count(Check::gpudirect) != 0) report.gpudirect = route_gpus(machine);
  report.devices = list_devices(machine, settings);
  report.selected = select_port(machine, settings);
  report.devinfo = machine.devinfo.path;
  report.runtime_version = machine.runtime.version;
  report.memlock_bytes = machine.memlock.soft;
}

}  // namespace ibdetect
