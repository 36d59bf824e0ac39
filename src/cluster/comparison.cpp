#include "cluster/comparison.h"

#include "checks/gpudirect/gpudirect.h"
#include "cluster/network_node.h"
#include "model/check.h"

namespace ibdetect {
namespace {

/// The values that a machine has, such as "2048, 4096". Order and count are other fields' concern.
std::string distinct(Strings values) {
  sort_naturally(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
  return or_else(join(values, ", "), "none");
}

/// As distinct(), with counts where there are several values: "7 x 400, 1 x 200" differs from
/// "6 x 400, 2 x 200".
std::string tally(const Strings& values) {
  std::map<std::string, std::size_t> counts;
  for (const std::string& value : values) ++counts[value];
  if (counts.size() < 2) return distinct(values);
  Strings parts;
  for (const auto& [value, count] : counts) parts.push_back(std::to_string(count) + " x " + value);
  return join(parts, ", ");
}

std::string number_or_unknown(const std::optional<int>& number) {
  return number ? std::to_string(*number) : "unknown";
}

const char* verdict_word(const Report& report) {
  if (report.enabled) return "enabled";
  return report.undecided ? "undecided" : "disabled";
}

/// AMD's kernel driver gives every GPU the same name.
std::string model_of(const Accelerator& device) {
  return device.architecture.starts_with("gfx") ? device.architecture : device.name;
}

std::string peer_memory_of(const Facts& facts) {
  const auto modules =
      facts.machines.empty() ? std::nullopt : facts.machines[0].get<GpuDirectFacts>().peer_memory;
  if (!modules) return "unknown";
  return distinct(split(modules->nvidia + " " + modules->amd, " "));
}

void profile_ports(const Report& report, Profile& profile) {
  Strings rates;
  Strings links;
  Strings mtus;
  Strings gids;
  Strings firmware;
  for (const Device& device : report.devices) {
    firmware.push_back(or_else(device.firmware, "unknown"));
    for (const Port& port : device.ports) {
      if (port.state != "active") continue;
      rates.push_back(port.rate_gbps ? format_decimal(*port.rate_gbps) + " Gb/s" : "unknown");
      links.push_back(port.link_layer);
      mtus.push_back(number_or_unknown(port.mtu));
      gids.push_back(number_or_unknown(port.gid_index));
    }
  }
  profile.fields["active ports"] = std::to_string(rates.size());
  profile.fields["rate"] = tally(rates);
  profile.fields["link layer"] = tally(links);
  profile.fields["MTU"] = tally(mtus);
  profile.fields["GID index"] = tally(gids);
  profile.fields["firmware"] = tally(firmware);
  profile.summary += ", " + count_of(rates.size(), "active port");
  if (!rates.empty()) profile.summary += " (" + distinct(links) + "; " + distinct(rates) + ")";
  if (!rates.empty() && report.status(Check::port) == Status::fail)
    profile.summary += ", but the port check fails";
}

}  // namespace

Profile profile_of(const Examination& examination) {
  const Report& report = examination.report;
  Profile profile;
  auto& fields = profile.fields;
  profile.summary = fields["verdict"] = verdict_word(report);
  for (const Check check : every_check) {
    if (!info_of(check).is_standard()) continue;
    fields[to_string(check) + std::string(" check")] = to_string(report.status(check));
  }
  profile_ports(report, profile);
  fields["libibverbs version"] = or_else(report.verbs ? report.verbs->version : "", "none");
  fields["run-time libibverbs version"] = or_else(report.runtime_version, "none");
  fields["memlock"] =
      report.memlock_bytes ? std::to_string(*report.memlock_bytes / 1024) + " KiB" : "unlimited";
  // Limits that systemd derives from the size of memory differ a little on every machine.
  constexpr std::uint64_t gibibyte = std::uint64_t{1} << 30;
  if (report.memlock_bytes >= gibibyte)
    fields["memlock"] =
        std::to_string((report.memlock_bytes.value_or(0) + gibibyte / 2) / gibibyte) + " GiB";
  for (const auto& [check, backend] : report.backends) {
    const std::string name = to_string(check);
    fields[name + " version"] = or_else(backend.version, "none");
    fields[name + " driver version"] = or_else(backend.driver_version, "none");
    fields[name + " devices"] = std::to_string(backend.devices.size());
    Strings models;
    for (const Accelerator& device : backend.devices) models.push_back(model_of(device));
    fields[name + " models"] = tally(models);
  }
  fields["peer-memory module"] = peer_memory_of(examination.facts);
  // A test that was not recorded is no difference.
  fields["traffic test"] = has_failed_traffic_test(examination) ? "failed" : "no failure";
  return profile;
}

std::vector<Group> group_machines(const std::map<Profile, Strings>& names_by_profile) {
  using Entry = const std::pair<const Profile, Strings>*;
  std::vector<Entry> entries;
  entries.reserve(names_by_profile.size());
  for (const auto& entry : names_by_profile) entries.push_back(&entry);
  std::ranges::sort(entries, [](Entry a, Entry b) {
    if (a->second.size() != b->second.size()) return a->second.size() > b->second.size();
    return natural_less(a->second.front(), b->second.front());
  });
  std::vector<Group> groups;
  for (const Entry entry : entries) {
    Group group{entry->second, entry->first.summary, {}};
    for (const auto& [field, value] : entry->first.fields) {
      const std::string& usual = entries[0]->first.fields.at(field);
      if (value != usual) group.differences.push_back({field, value, usual});
    }
    groups.push_back(std::move(group));
  }
  return groups;
}

}  // namespace ibdetect
