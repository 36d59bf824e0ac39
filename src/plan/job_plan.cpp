#include "plan/job_plan.h"

#include "model/findings.h"

namespace ibdetect {
namespace {

void export_variable(JobPlan& plan, const std::string& name, const std::string& value) {
  plan.variables.push_back({name, replace_all(value, {"\0", 1}, "")});
}

bool first_port_is_usable(const Report& report, const std::string& name) {
  for (const Device& device : report.devices) {
    for (const Port& port : device.ports) {
      if (device.name == name && port.number == 1) return port.usable;
    }
  }
  return false;
}

void export_pytorch_choice(const Report& report, const Selection& selected,
                           const UserSettings& user, JobPlan& plan) {
  for (const Finding& finding : report.findings) {
    if (code_of(finding) != Code::pytorch_port_unsupported || selected.port == 1) continue;
    return plan.remarks.push_back(finding.message + ". " + finding.fix);
  }
  // A value that an earlier run exported is ours to replace.
  const auto users_own = [&](const char* name, const char* our_name) {
    return user[name] == user[our_name] ? std::string() : user[name];
  };
  const std::string users_device = users_own("TORCH_GLOO_IBV_NAME", "IBDETECT_SELECTED_DEVICE");
  if (users_device.empty()) {
    export_variable(plan, "TORCH_GLOO_IBV_NAME", selected.device);
  } else if (users_device != selected.device) {
    // Our index means nothing on another device.
    if (first_port_is_usable(report, users_device)) return;
    return plan.remarks.push_back("your TORCH_GLOO_IBV_NAME, " + users_device +
                                  ", has no usable port 1; unset it to use " + selected.device);
  }
  if (selected.gid_index &&
      users_own("TORCH_GLOO_IBV_INDEX", "IBDETECT_SELECTED_GID_INDEX").empty()) {
    export_variable(plan, "TORCH_GLOO_IBV_INDEX", std::to_string(*selected.gid_index));
  }
}

void export_transport(const UserSettings& user, JobPlan& plan) {
  if (!user["GLOO_DEVICE_TRANSPORT"].empty()) return;
  export_variable(plan, "GLOO_DEVICE_TRANSPORT", "IBVERBS");
  if (user["GLOO_SOCKET_IFNAME"].empty()) return;
  plan.remarks.emplace_back(
      "PyTorch takes GLOO_SOCKET_IFNAME as the verbs device's name; unset it to use ibverbs.");
}

}  // namespace

Strings job_variables() {
  return {"TORCH_GLOO_IBV_NAME",         "TORCH_GLOO_IBV_INDEX",    "IBDETECT_SELECTED_DEVICE",
          "IBDETECT_SELECTED_GID_INDEX", "GLOO_DEVICE_TRANSPORT",   "GLOO_SOCKET_IFNAME",
          "POPTORCH_IPU_MODEL",          "POPTORCH_SMALL_IPU_MODEL"};
}

JobPlan plan_job(const Examination& seen) {
  const Report& report = seen.report;
  const UserSettings& user = seen.facts.user;
  JobPlan plan;
  // Our own names are always set, so that nothing is left over from an earlier run.
  const Verbs verbs = report.verbs.value_or(Verbs{});
  const Selection selected = report.selected.value_or(Selection{});
  export_variable(plan, "IBDETECT_ENABLED", report.enabled ? "1" : "0");
  export_variable(plan, "IBDETECT_VERBS_LIBRARY", verbs.library);
  export_variable(plan, "IBDETECT_VERBS_INCLUDE_DIR", verbs.include_dir);
  export_variable(plan, "IBDETECT_SELECTED_DEVICE", selected.device);
  export_variable(plan, "IBDETECT_SELECTED_PORT",
                  report.selected ? std::to_string(selected.port) : "");
  export_variable(plan, "IBDETECT_SELECTED_GID_INDEX",
                  selected.gid_index ? std::to_string(*selected.gid_index) : "");

  if (report.selected && report.mode != Mode::off) {
    export_pytorch_choice(report, selected, user, plan);
    const bool gloo_can =
        report.status(Check::gloo) == Status::skipped || report.passed(Check::gloo);
    if (report.checks.at(Check::port).deciding && report.requirements_met && gloo_can)
      export_transport(user, plan);
  }
  const auto ipu = report.backends.find(Check::ipu);
  if (ipu != report.backends.end() && ipu->second.found && ipu->second.ipu_access == "none" &&
      user["POPTORCH_IPU_MODEL"].empty() && user["POPTORCH_SMALL_IPU_MODEL"].empty()) {
    export_variable(plan, "POPTORCH_IPU_MODEL", "1");
  }
  plan.may_start = report.requirements_met;
  return plan;
}

}  // namespace ibdetect
