#include "model/job_variables.h"

namespace ibdetect {

namespace {

/// Empty for a variable that is always the user's. The transport is, since we set it only if asked.
std::string value_we_export(const UserSettings& environment, const std::string& name) {
  if (name == variable::device) return environment[variable::selected_device];
  if (name == variable::gid_index) return environment[variable::selected_gid_index];
  return name == variable::ipu_model ? "1" : "";
}

}  // namespace

Strings job_variables() {
  using namespace variable;
  return {transport, device,           gid_index,        interface,       lazy_init,
          ipu_model, small_ipu_model,  nccl_devices,     selected_device, selected_gid_index,
          exported,  saved(interface), saved(lazy_init), selected_port,   proved_on};
}

bool is_our_export(const UserSettings& environment, const std::string& name) {
  const std::string& value = environment[name];
  if (value.empty() || value != value_we_export(environment, name)) return false;
  // Where only part of our exports reached this process, any that match a selection are ours.
  const std::string& listed = environment[variable::exported];
  if (listed.empty()) return !environment[variable::selected_device].empty();
  return std::ranges::contains(split(listed, ","), name);
}

std::string users_own(const UserSettings& environment, const std::string& name) {
  if (is_our_export(environment, name)) return {};
  const auto saved = environment.values.find(variable::saved(name));
  return or_else(environment[name], saved == environment.values.end() ? "" : saved->second);
}

}  // namespace ibdetect
