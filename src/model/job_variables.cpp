#include "model/job_variables.h"

namespace ibdetect {

Strings job_variables() {
  using namespace variable;
  return {transport, device,           gid_index,       interface,       lazy_init,
          ipu_model, small_ipu_model,  nccl_devices,    selected_device, selected_gid_index,
          exported,  saved(interface), saved(lazy_init)};
}

bool is_our_export(const UserSettings& environment, const std::string& name) {
  const std::map<std::string, std::string> what_we_export = {
      {variable::transport, ibverbs_transport},
      {variable::device, environment[variable::selected_device]},
      {variable::gid_index, environment[variable::selected_gid_index]},
      {variable::ipu_model, "1"}};
  const auto ours = what_we_export.find(name);
  if (ours == what_we_export.end() || ours->second.empty() || ours->second != environment[name])
    return false;
  // Where only part of our exports reached this process, any that match a selection are ours.
  const std::string& listed = environment[variable::exported];
  if (listed.empty()) return !environment[variable::selected_device].empty();
  return has(split(listed, ","), name);
}

std::string users_own(const UserSettings& environment, const std::string& name) {
  if (is_our_export(environment, name)) return {};
  const auto saved = environment.values.find(variable::saved(name));
  return or_else(environment[name], saved == environment.values.end() ? "" : saved->second);
}

}  // namespace ibdetect
