#include "render/render.h"

namespace ibdetect {
namespace {

void export_variable(Script& script, const std::string& name, const std::string& value) {
  script.text += "export " + name + "=" + shell_quote(replace_all(value, {"\0", 1}, "")) + "\n";
}

bool first_port_is_usable(const Report& report, const std::string& name) {
  for (const Device& device : report.devices) {
    for (const Port& port : device.ports) {
      if (device.name == name && port.number == 1) return port.usable;
    }
  }
  return false;
}

void export_pytorch_choice(const Report& report, const Selection& selected, const UserSetting& user,
                           Script& script) {
  for (const Finding& finding : report.findings) {
    if (finding.code != "pytorch-port-unsupported" || selected.port == 1) continue;
    return script.remarks.push_back(printable(finding.message + ". " + finding.fix));
  }
  // A value that an earlier run exported is ours to replace.
  const auto users_own = [&](const char* name, const char* our_name) {
    return user(name) == user(our_name) ? std::string() : user(name);
  };
  const std::string users_device = users_own("TORCH_GLOO_IBV_NAME", "IBDETECT_SELECTED_DEVICE");
  if (users_device.empty()) {
    export_variable(script, "TORCH_GLOO_IBV_NAME", selected.device);
  } else if (users_device != selected.device) {
    // Our index means nothing on another device.
    if (first_port_is_usable(report, users_device)) return;
    return script.remarks.push_back(printable("your TORCH_GLOO_IBV_NAME, " + users_device +
                                              ", has no usable port 1; unset it to use " +
                                              selected.device));
  }
  if (selected.gid_index &&
      users_own("TORCH_GLOO_IBV_INDEX", "IBDETECT_SELECTED_GID_INDEX").empty()) {
    export_variable(script, "TORCH_GLOO_IBV_INDEX", std::to_string(*selected.gid_index));
  }
}

void export_transport(const UserSetting& user, Script& script) {
  if (!user("GLOO_DEVICE_TRANSPORT").empty()) return;
  export_variable(script, "GLOO_DEVICE_TRANSPORT", "IBVERBS");
  if (user("GLOO_SOCKET_IFNAME").empty()) return;
  script.remarks.emplace_back(
      "PyTorch takes GLOO_SOCKET_IFNAME as the verbs device's name; unset it to use ibverbs.");
}

}  // namespace

Script render_env(const Report& report, const UserSetting& user) {
  Script script;
  // Our own names are always set, so that nothing is left over from an earlier run.
  const Verbs verbs = report.verbs.value_or(Verbs{});
  const Selection selected = report.selected.value_or(Selection{});
  export_variable(script, "IBDETECT_ENABLED", report.enabled ? "1" : "0");
  export_variable(script, "IBDETECT_VERBS_LIBRARY", verbs.library);
  export_variable(script, "IBDETECT_VERBS_INCLUDE_DIR", verbs.include_dir);
  export_variable(script, "IBDETECT_SELECTED_DEVICE", selected.device);
  export_variable(script, "IBDETECT_SELECTED_PORT",
                  report.selected ? std::to_string(selected.port) : "");
  export_variable(script, "IBDETECT_SELECTED_GID_INDEX",
                  selected.gid_index ? std::to_string(*selected.gid_index) : "");

  if (report.selected && report.mode != Mode::off) {
    export_pytorch_choice(report, selected, user, script);
    const bool gloo_can =
        report.status(Check::gloo) == Status::skipped || report.passed(Check::gloo);
    if (report.checks.at(Check::port).deciding && report.requirements_met && gloo_can)
      export_transport(user, script);
  }
  const auto ipu = report.backends.find(Check::ipu);
  if (ipu != report.backends.end() && ipu->second.found && ipu->second.ipu_access == "none" &&
      user("POPTORCH_IPU_MODEL").empty() && user("POPTORCH_SMALL_IPU_MODEL").empty()) {
    export_variable(script, "POPTORCH_IPU_MODEL", "1");
  }
  // eval discards our exit status, and takes that of the last line.
  if (!report.requirements_met) script.text += "false\n";
  return script;
}

}  // namespace ibdetect
