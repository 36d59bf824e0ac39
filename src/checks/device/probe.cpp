#include "checks/build/runtime_library.h"
#include "checks/build/search.h"
#include "checks/device/device.h"
#include "checks/device/devinfo.h"
#include "checks/device/gids.h"
#include "checks/device/kernel.h"
#include "checks/survey.h"
#include "model/check.h"
#include "toolchain/elf.h"

namespace ibdetect {
namespace {

DevinfoFacts run_devinfo(Survey& survey) {
  const EvidenceScope evidence(survey.host);
  const Tool tool = devinfo_tool(survey);
  DevinfoFacts devinfo;
  if (!tool.path.empty()) {
    devinfo = parse_devinfo(survey.host.run(devinfo_command(survey.host, tool)));
    devinfo.path = tool.path;
  } else if (evidence.is_complete()) {
    devinfo.ending = Ending::not_started;
  }
  return devinfo;
}

void probe_device(Survey& survey) {
  Machine* machine = survey.machine();
  if (machine == nullptr) return;
  Host& host = survey.host;
  auto& devinfo = machine->edit<DevinfoFacts>() = run_devinfo(survey);
  complete_from_sysfs(host, devinfo);
  if (survey.settings.looks_at_ports()) add_addresses_from_sysfs(host, devinfo);
  const auto& runtime = machine->edit<RuntimeLibrary>() =
      probe_runtime_library(host, verbs_search(survey).first_library());
  machine->edit<KernelFacts>() = probe_kernel(host, devinfo, runtime);
  machine->arch = arch_name(host.system("arch"));
}

void start_devinfo(Survey& survey) {
  const Tool tool = verbs_search(survey).guess_tool().likeliest;
  if (survey.is_local && !tool.path.empty()) survey.host.start(devinfo_command(survey.host, tool));
  verbs_search(survey).start_pkg_config();
}

void describe_device(const Facts& facts, const Settings& /*settings*/, Report& report) {
  if (facts.machines.empty()) return;
  report.devinfo = facts.machines[0].get<DevinfoFacts>().path;
  report.runtime_version = facts.machines[0].get<RuntimeLibrary>().version;
}

}  // namespace

constinit const CheckInfo device_check = {
    .passes_when = "ibv_devinfo lists a device that Gloo can drive",
    .role = CheckInfo::Role::in_auto_mode,
    .runs_unasked = [](const Settings& /*settings*/) { return true; },
    .start = start_devinfo,
    .probe = probe_device,
    .judge_machine = judge_device,
    .describe = describe_device,
};

}  // namespace ibdetect
