#include "plan/job_plan.h"

#include "model/findings.h"
#include "verdict/jobs/wishes.h"

namespace ibdetect {
namespace {

const Finding* first_finding(const Report& report, Check check) {
  const auto found = std::find_if(report.findings.begin(), report.findings.end(),
                                  [&](const Finding& finding) { return finding.check == check; });
  return found == report.findings.end() ? nullptr : &*found;
}

std::string describe_selection(const Report& report) {
  const Selection& selected = *report.selected;
  std::string text = selected.device + ":" + std::to_string(selected.port);
  if (selected.gid_index) text += ", GID index " + std::to_string(*selected.gid_index);
  for (const Device& device : report.devices) {
    for (const Port& port : device.ports) {
      if (port.passed_over.empty() && !port.address.empty()) text += " (" + port.address + ")";
    }
  }
  return text;
}

class JobPlanner {
 public:
  explicit JobPlanner(const Examination& seen)
      : seen_(seen), report_(seen.report), environment_(seen.facts.user) {}

  JobPlan plan() {
    if (!report_.requirements_met) plan_.outcome = report_.outcome;
    const auto& machines = seen_.facts.machines;
    const bool is_ready = plan_.outcome == Status::pass && report_.passed(Check::port);
    const bool is_told = is_ready || (report_.selected && !users(variable::transport).empty());
    plan_.uses_rdma = is_told && pytorch_will_use_rdma(machines.at(0), seen_.settings);
    refuse_a_transport_that_pytorch_lacks();
    describe_result();
    steer_pytorch();
    steer_poptorch();
    set(variable::exported, or_else(join(exported_, ","), "none"));
    if (starts_job()) plan_.choice = describe_choice();
    for (const Finding& finding : report_.findings) {
      // Where nothing guards the job, the user must still learn why it would fail.
      const bool spoils_port = finding.check == Check::port && finding.severity == Severity::error;
      if ((spoils_port || effect_of(finding) == Effect::warns_jobs) &&
          plan_.outcome == Status::pass)
        plan_.warnings.push_back(finding.message + ". Fix: " + finding.fix);
    }
    return std::move(plan_);
  }

 private:
  [[nodiscard]] bool guards_job() const { return has(seen_.settings.require, Check::port); }
  [[nodiscard]] bool starts_job() const {
    return guards_job() && plan_.outcome == Status::pass && report_.selected;
  }
  [[nodiscard]] std::string users(const char* name) const { return users_own(environment_, name); }

  void set(const std::string& name, const std::string& value) {
    plan_.variables.push_back({name, replace_all(value, {"\0", 1}, "")});
  }
  void unset(const std::string& name) { plan_.variables.push_back({name, std::nullopt}); }

  /// Sets a framework's variable unless the user has. With no value, it takes back an earlier one.
  void offer(const char* name, const std::string& value) {
    if (!users(name).empty()) return;
    if (!value.empty()) {
      set(name, value);
      exported_.emplace_back(name);
    } else if (!environment_[name].empty()) {
      unset(name);
    }
  }

  /// Keeps a variable that would break the ibverbs transport out of a job that uses it, and gives
  /// it back to a later one that does not.
  void set_aside(const char* name) {
    const std::string value = users(name);
    if (value.empty()) return;
    if (plan_.uses_rdma) {
      set(variable::saved(name), value);
      unset(name);
      set_aside_.emplace_back(name);
    } else if (!environment_[variable::saved(name)].empty()) {
      set(name, value);
      unset(variable::saved(name));
    }
  }

  void refuse_a_transport_that_pytorch_lacks() {
    const auto& machines = seen_.facts.machines;
    if (users(variable::transport) != ibverbs_transport || machines.empty()) return;
    const PytorchFacts& pytorch = machines[0].pytorch;
    if (!pytorch.was_read || pytorch.has_ibverbs) return;
    const std::string trouble = std::string(variable::transport) + " is " + ibverbs_transport +
                                ", but " + pytorch.library +
                                " lacks that transport, so PyTorch would fail. Fix: unset " +
                                variable::transport + " to use TCP.";
    if (!starts_job()) return plan_.warnings.push_back(trouble);
    plan_.obstacle = trouble;
    plan_.outcome = Status::fail;
  }

  /// Our own names are always set, so that nothing is left over from an earlier run.
  void describe_result() {
    if (seen_.settings.purpose != Purpose::run) {
      const Verbs verbs = report_.verbs.value_or(Verbs{});
      set("IBDETECT_ENABLED", report_.enabled ? "1" : "0");
      set("IBDETECT_VERBS_LIBRARY", verbs.library);
      set("IBDETECT_VERBS_INCLUDE_DIR", verbs.include_dir);
    }
    const Selection selected = report_.selected.value_or(Selection{});
    set(variable::selected_device, selected.device);
    set("IBDETECT_SELECTED_PORT", report_.selected ? std::to_string(selected.port) : "");
    set(variable::selected_gid_index,
        selected.gid_index ? std::to_string(*selected.gid_index) : "");
  }

  void steer_pytorch() {
    const bool may_name =
        report_.selected && report_.selected->port == 1 && seen_.settings.may_export_rdma();
    const Selection selected = may_name ? *report_.selected : Selection{};
    offer(variable::device, selected.device);
    offer(variable::gid_index, selected.gid_index ? std::to_string(*selected.gid_index) : "");
    offer(variable::transport, plan_.uses_rdma ? ibverbs_transport : "");
    // PyTorch would take the interface's name as the device's, and refuses to connect lazily.
    // An interface that names the selected device already says what we would.
    if (users(variable::interface) != selected.device) set_aside(variable::interface);
    set_aside(variable::lazy_init);
  }

  void steer_poptorch() {
    const auto ipu = report_.backends.find(Check::ipu);
    if (ipu == report_.backends.end()) {
      if (is_our_export(environment_, variable::ipu_model))
        exported_.emplace_back(variable::ipu_model);
      return;
    }
    const bool emulates = ipu->second.found && ipu->second.ipu_access == "none" &&
                          users(variable::small_ipu_model).empty();
    offer(variable::ipu_model, emulates ? "1" : "");
  }

  [[nodiscard]] std::string describe_choice() const {
    const std::string place = describe_selection(report_);
    if (plan_.uses_rdma) {
      return "Gloo will use RDMA on " + place +
             (set_aside_.empty() ? "" : "; the job runs without " + join(set_aside_, " and "));
    }
    const std::string transport = users(variable::transport);
    const Finding* finding = first_finding(report_, Check::pytorch);
    std::string why = "the mode is off";
    if (!transport.empty()) {
      why = variable::transport + (" is " + transport);
    } else if (finding != nullptr) {
      why = finding->message + ". " + finding->fix;
    }
    return "selected " + place + ", but PyTorch's Gloo stays on TCP: " + why;
  }

  const Examination& seen_;
  const Report& report_;
  const UserSettings& environment_;
  Strings exported_;
  Strings set_aside_;
  JobPlan plan_;
};

}  // namespace

JobPlan plan_job(const Examination& seen) { return JobPlanner(seen).plan(); }

}  // namespace ibdetect
