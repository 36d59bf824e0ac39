#include "checks/platform.h"
#include "checks/port/port.h"
#include "checks/port/selection.h"
#include "checks/survey.h"

namespace ibdetect {
namespace {

/// The kernel honours CAP_IPC_LOCK only in the first user namespace, which maps every id.
bool may_lock_without_limit(Host& host) {
  constexpr std::uint64_t cap_ipc_lock = 1U << 14;
  const Strings mask = status_field(host, "CapEff:");
  if (mask.empty() || (leading_number("0x" + mask[0]).value_or(0) & cap_ipc_lock) == 0)
    return false;
  const Strings map = split(host.value("/proc/self/uid_map"), " \n");
  return map.empty() || map.back() == "4294967295";
}

Memlock probe_memlock(Host& host) {
  const Strings limits = split(host.system("memlock"), " ");
  if (limits.size() != 2) return {};
  if (may_lock_without_limit(host)) return {true, {}, {}};
  return {true, leading_number(limits[0]), leading_number(limits[1])};
}

/// The port that an earlier `run` or `env` proved with the other ranks, if it did so on this node.
std::optional<Selection> proved_port(Host& host, const UserSettings& environment) {
  const std::string& node = environment[variable::proved_on];
  if (node.empty() || node != host.system("hostname")) return std::nullopt;
  return Selection{environment[variable::selected_device],
                   leading_int(environment[variable::selected_port]).value_or(0),
                   leading_int(environment[variable::selected_gid_index])};
}

void probe_port(Survey& survey) {
  survey.probe(Check::device);
  Machine* machine = survey.machine();
  if (machine == nullptr) return;
  machine->edit<Memlock>() = probe_memlock(survey.host);
  const std::string preset = users_own(machine->environment, variable::device);
  if (preset.starts_with("uverbs"))
    machine->edit<PortChoiceFacts>().preset_device =
        survey.host.value("/sys/class/infiniband_verbs/" + preset + "/ibdev");
  if (!survey.settings.starts_jobs()) return;
  const UserSettings& environment = machine->environment;
  if (survey.settings.peers.empty())
    machine->edit<PortChoiceFacts>().agreed = proved_port(survey.host, environment);
  if (environment[variable::transport] == ibverbs_transport) survey.probe(Check::pytorch);
}

void describe_ports(const Facts& facts, const Settings& settings, Report& report) {
  if (facts.machines.empty()) return;
  const Machine& machine = facts.machines[0];
  report.devices = list_devices(machine, settings);
  report.selected = select_port(machine, settings);
  report.memlock_bytes = machine.get<Memlock>().soft;
}

bool is_port_implied(const Settings& settings) {
  return !settings.peers.empty() || settings.min_ports > 0 || settings.min_rate > 0 ||
         (std::ranges::contains(settings.require, Check::pytorch) && settings.may_export_rdma());
}

}  // namespace

constinit const CheckInfo port_check = {
    .passes_when = "the main network has a usable port, and enough memory may be locked",
    .needs = Check::device,
    .looks_at_ports = true,
    .guards_jobs = true,
    .runs_unasked = [](const Settings& settings) { return settings.looks_at_ports(); },
    .is_implied = is_port_implied,
    .probe = probe_port,
    .judge_machine = judge_port,
    .describe = describe_ports,
};

}  // namespace ibdetect
