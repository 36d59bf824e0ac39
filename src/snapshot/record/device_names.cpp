#include "snapshot/record/device_names.h"

#include "checks/device/devinfo.h"

namespace ibdetect {
namespace {

/// Ends each new name, so that the rest of it is a start that fits that adapter alone.
constexpr std::string_view new_name_ending = "_hca";
constexpr std::size_t most_list_entries = 4096;

Strings adapter_names(const Recording& recording) {
  Strings names = ReplayHost(recording).list("/sys/class/infiniband");
  for (const auto& [purpose, run] : recording.runs) {
    if (!purpose.starts_with("devinfo ")) continue;
    for (const DeviceFacts& device : parse_devinfo(run).devices) names.push_back(device.name);
  }
  sort_naturally(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  return names;
}

}  // namespace

DeviceNames::DeviceNames(const Recording& recording, TextRedactor& redactor)
    : redactor_(redactor), adapters_(adapter_names(recording)) {
  rename_adapters();
  rename_gpus(recording);
}

// Among equal ports the first name wins. So where the new names would sort differently from the
// old ones, the public names are replaced too.
void DeviceNames::rename_adapters() {
  for (const std::string& name : adapters_) {
    const std::string redacted = redactor_.line(name);
    new_names_.push_back(redacted == name ? name : redacted + std::string(new_name_ending));
  }
  const bool keeps_order = std::ranges::is_sorted(new_names_, natural_less);
  for (std::size_t at = 0; at < adapters_.size(); ++at) {
    if (!keeps_order)
      new_names_[at] = redactor_.alias(adapters_[at] + " ") + std::string(new_name_ending);
    if (new_names_[at] != adapters_[at]) redactor_.replace_name(adapters_[at], new_names_[at]);
  }
}

// A Jetson prints its id with no prefix and is known by the id's shape, so that shape stays.
void DeviceNames::rename_gpus(const Recording& recording) {
  for (const auto& [purpose, run] : recording.runs) {
    for (const std::string& line : split(run.out, "\n")) {
      if (!lists_a_gpu(purpose, line)) continue;
      const std::string id = line.substr(0, line.find(','));
      gpu_ids_.push_back(id.starts_with("GPU-") ? id : "GPU-" + id);
      if (id.find_first_not_of("0123456789abcdef") == 8 && id[8] == '-')
        redactor_.replace_name(id, std::to_string(10'000'000 + gpu_ids_.size()) + "-0000");
    }
  }
}

/// The entries that select the same adapters as NAME[:PORT]. A whole name stays a whole name, and
/// a start stays a start, because only a whole name overrules the main network.
Strings DeviceNames::adapter_entries(const std::string& entry) const {
  const std::string start = entry.substr(0, entry.find(':'));
  const std::string port = redactor_.line(entry.substr(start.size()));
  Strings entries;
  for (std::size_t at = 0; at < adapters_.size(); ++at) {
    if (!adapters_[at].starts_with(start)) continue;
    std::string name = new_names_[at];
    if (name == adapters_[at]) {
      name = start;
    } else if (start != adapters_[at]) {
      name.resize(name.size() - new_name_ending.size());
    }
    if (entries.empty() || entries.back() != name + port) entries.push_back(name + port);
  }
  return entries;
}

std::optional<std::string> DeviceNames::redact_list(std::string_view variable,
                                                    const std::string& value) const {
  const bool is_nccl = variable == "NCCL_IB_HCA";
  if (!is_nccl && variable != "CUDA_VISIBLE_DEVICES") return std::nullopt;
  std::string_view list = trim(value);
  const std::string negation = list.starts_with('^') ? "^" : "";
  list.remove_prefix(negation.size());
  const Strings given = split(list, ", ");
  // After "=", the names are whole.
  if (list.starts_with('=') || given.size() > most_list_entries) return std::nullopt;
  Strings entries;
  for (const std::string& entry : given) {
    const auto gpu = std::ranges::find_if(
        gpu_ids_, [&](const std::string& id) { return id.starts_with(entry); });
    const Strings adapters =
        is_nccl && entries.size() < most_list_entries ? adapter_entries(entry) : Strings();
    entries.append_range(adapters);
    if (adapters.empty()) entries.push_back(redactor_.line(gpu == gpu_ids_.end() ? entry : *gpu));
  }
  return negation + join(entries, ",");
}

bool lists_a_gpu(std::string_view purpose, std::string_view line) {
  return purpose.starts_with("nvidia-smi ") && std::ranges::count(line, ',') >= 3;
}

}  // namespace ibdetect
