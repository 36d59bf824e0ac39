#include "snapshot/record.h"

#include "detect/gather.h"
#include "detect/settings.h"
#include "host/live_host.h"
#include "ibdetect/detect.h"
#include "model/checks.h"
#include "plan/plan.h"
#include "snapshot/redaction.h"
#include "verdict/verdict.h"

namespace ibdetect {
namespace {

/// What redaction must leave alone, as text.
std::string verdict_of(const Recording& recording) {
  Settings everything;
  everything.with = every_check();
  const Settings settings = recorded_settings(everything, recording);
  ReplayHost host(recording);
  const EvidenceScope evidence(host);
  const Report report = judge(gather(host, settings, Hardware::always), settings);
  Strings parts = {std::to_string(evidence.gaps())};
  for (const auto& entry : report.checks) parts.emplace_back(to_string(entry.second.status));
  for (const Finding& finding : report.findings) parts.push_back(finding.code);
  for (const Device& device : report.devices) {
    for (const Port& port : device.ports) {
      append(parts,
             {device.kind, port.state, port.link_layer, std::to_string(port.gid_index.value_or(-1)),
              std::to_string(port.mtu.value_or(0)), format_decimal(port.rate_gbps.value_or(0))});
    }
  }
  for (const auto& entry : report.backends) {
    append(parts, {entry.second.version, join(entry.second.architectures, " ")});
  }
  return join(parts, "\n");
}

}  // namespace

Recording record(Host& host, const Settings& settings) {
  Recording recording;
  record_settings(settings, recording);
  Settings everything = settings;
  everything.stop_early = false;
  everything.plan_variables = variables_of_every_plan();
  for (const Check check : every_check()) {
    if (check != Check::traffic) everything.with.push_back(check);
  }
  RecordingHost recorder(host, recording);
  recorder.system("hostname");
  gather(recorder, everything, Hardware::always);
  return recording;
}

Recording record_this_machine(const Settings& options) {
  const Settings settings = resolve_settings(options);
  LiveHost host(settings.seconds(), settings.cancel);
  return record(host, settings);
}

Recording redact(const Recording& recording) {
  const std::string verdict = verdict_of(recording);
  LiveHost host(0, nullptr);
  std::vector<PrivateName> names =
      find_private_names(recording, {host.env("USER"), host.env("LOGNAME"), host.env("SUDO_USER")});
  // A name such as "cuda" or "port" is also a word that the probes read. It is replaced only
  // where it is sure to be a name.
  for (PrivateName& name : names) {
    using Reach = PrivateName::Reach;
    constexpr std::size_t shortest_distinctive = 4;
    for (const Reach reach : {Reach::any_part, Reach::whole_word, Reach::home_folder}) {
      name.reach = reach;
      if (reach == Reach::any_part && name.name.size() < shortest_distinctive) continue;
      if (verdict_of(replace_private(recording, names)) == verdict) break;
    }
  }
  Recording redacted = replace_private(recording, names);
  if (verdict_of(redacted) != verdict)
    throw Error("this snapshot cannot be redacted without changing its verdict");
  return redacted;
}

}  // namespace ibdetect
