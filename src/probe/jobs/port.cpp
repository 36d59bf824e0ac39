#include "model/jobs/proved.h"
#include "probe/platform.h"
#include "probe/survey.h"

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

}  // namespace

void probe_port(Survey& survey) {
  survey.probe(Check::device);
  Machine* machine = survey.machine();
  if (machine == nullptr) return;
  machine->memlock = probe_memlock(survey.host);
  const std::string preset = users_own(machine->environment, variable::device);
  if (starts_with(preset, "uverbs"))
    machine->preset_device = survey.host.value("/sys/class/infiniband_verbs/" + preset + "/ibdev");
  if (!survey.settings.starts_jobs()) return;
  const UserSettings& environment = machine->environment;
  if (survey.settings.peers.empty()) machine->agreed = proved_port(survey.host, environment);
  if (environment[variable::transport] == ibverbs_transport) survey.probe(Check::pytorch);
}

}  // namespace ibdetect
