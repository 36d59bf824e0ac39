#include "model/checks.h"
#include "probe/devinfo.h"
#include "probe/elf.h"
#include "probe/jobs/gids.h"
#include "probe/kernel.h"
#include "probe/runtime_library.h"
#include "probe/survey.h"

namespace ibdetect {
namespace {

DevinfoFacts run_devinfo(Survey& survey) {
  const EvidenceScope evidence(survey.host);
  const Tool tool = survey.tool();
  DevinfoFacts devinfo;
  if (!tool.path.empty()) {
    devinfo = parse_devinfo(survey.host.run(devinfo_command(survey.host, tool)));
    devinfo.path = tool.path;
  } else if (evidence.is_complete()) {
    devinfo.ending = Ending::not_started;
  }
  return devinfo;
}

}  // namespace

void probe_device(Survey& survey) {
  Machine* machine = survey.machine();
  if (machine == nullptr) return;
  Host& host = survey.host;
  machine->devinfo = run_devinfo(survey);
  complete_from_sysfs(host, machine->devinfo);
  if constexpr (is_compiled(Check::port)) {
    if (survey.settings.looks_at_ports()) add_addresses_from_sysfs(host, machine->devinfo);
  }
  machine->runtime = probe_runtime_library(host, survey.search().first_library());
  const bool prints_nothing =
      survey.settings.stop_early && survey.settings.purpose == Purpose::check;
  machine->kernel = probe_kernel(host, machine->devinfo, machine->runtime, !prints_nothing);
  machine->arch = arch_name(host.system("arch"));
}

}  // namespace ibdetect
