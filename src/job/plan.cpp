#include "job/plan.h"

#include <array>

#include "checks/build/build.h"
#include "checks/port/selection.h"
#include "checks/pytorch/pytorch.h"

namespace ibdetect {
namespace {

constexpr const char* known_faults =
    "Gloo's ibverbs transport can give wrong results, crash or hang; see `ib-detect run --help`, "
    "and \"Known faults of the ibverbs transport\" in docs/jobs.md";
constexpr const char* gloos_limit =
    "this is a limit of Gloo's, and NCCL may still work on this node; start a job that does not "
    "use Gloo over RDMA without ib-detect";

/// Whether the node fails for something that other RDMA libraries may accept.
bool meets_a_limit_of_gloos(const Report& report) {
  constexpr std::array limits = {code::transport_unsupported.name, code::partition_limited.name,
                                 code::mtu_low.name, code::pytorch_port_unsupported.name};
  const auto leads_nowhere = [](const Device& device) { return device.kind == "nvswitch"; };
  if (!report.devices.empty() && std::ranges::all_of(report.devices, leads_nowhere)) return false;
  return std::ranges::any_of(report.findings, [&](const Finding& finding) {
    return finding.severity == Severity::error && std::ranges::contains(limits, finding.code);
  });
}

/// Why PyTorch would reject this value of its variable; empty if it knows the name.
std::string misspelling(const std::string& transport) {
  constexpr std::array known = {"IBVERBS", "TCP", "TCP_TLS", "UV", "LINUX", "APPLE", "WIN32"};
  if (transport.empty() || std::ranges::contains(known, transport)) return {};
  const std::string meant = upper(trim(transport));
  const std::string name = variable::transport;
  return name + " is '" + excerpt(transport) + "', which PyTorch rejects. Fix: " +
         (std::ranges::contains(known, meant) ? "export " + name + "=" + meant
                                              : "set it to IBVERBS for RDMA, or unset it for TCP.");
}

std::string name_port(const Selection& place) {
  return place.device + ":" + std::to_string(place.port) +
         (place.gid_index ? ", GID index " + std::to_string(*place.gid_index) : "");
}

std::string describe_selection(const Report& report) {
  std::string text = name_port(report.selected.value_or(Selection{}));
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
    describe_build();
    if (may_replace_an_earlier_choice() && can_keep_the_proved_port()) steer_job();
    if (guards_job() && meets_a_limit_of_gloos(report_)) plan_.warnings.emplace_back(gloos_limit);
    for (const Note& finding : seen_.notes) {
      // Where nothing guards the job, the user must still learn why it would fail.
      const bool spoils_port = finding.check == Check::port && finding.severity == Severity::error;
      if ((spoils_port || finding.effect() == Effect::warns_jobs) && plan_.outcome == Status::pass)
        plan_.warnings.push_back(finding.text());
    }
    return std::move(plan_);
  }

 private:
  [[nodiscard]] bool guards_job() const {
    return std::ranges::contains(seen_.settings.require, Check::port);
  }
  [[nodiscard]] bool starts_job() const {
    return guards_job() && plan_.outcome == Status::pass && report_.selected;
  }
  [[nodiscard]] std::string users(const char* name) const { return users_own(environment_, name); }

  [[nodiscard]] const Machine& machine() const { return seen_.facts.machines.at(0); }

  /// Stops a job that we guard. Where we guard none, or it stops anyway, this is a warning.
  void object(const std::string& trouble) {
    if (!starts_job()) return plan_.warnings.push_back(trouble);
    plan_.obstacle = trouble;
    plan_.outcome = Status::fail;
  }

  /// An `env` for a build may not have looked at this node's ports. A target's mean nothing here.
  [[nodiscard]] bool may_replace_an_earlier_choice() const {
    if (!seen_.settings.target.empty()) return false;
    if (std::ranges::contains(seen_.facts.examined, Check::port) && !seen_.facts.machines.empty())
      return true;
    return environment_[variable::proved_on].empty() &&
           users(variable::transport) != ibverbs_transport;
  }

  /// The other ranks stay on the network that was proved, so this one must not leave it alone.
  bool can_keep_the_proved_port() {
    if (environment_[variable::proved_on].empty()) return true;
    const auto& agreed = machine().get<PortChoiceFacts>().agreed;
    if (!agreed) {
      unset(variable::proved_on);
      return true;
    }
    const std::string proved = name_port(*agreed);
    if (report_.selected && name_port(*report_.selected) == proved) return true;
    object("the ranks proved " + proved + ", which has failed since or which your settings rule " +
           "out. Fix: start the job again, or unset " + variable::proved_on + " to choose anew.");
    return false;
  }

  void steer_job() {
    const bool is_told = plan_.outcome == Status::pass || !users(variable::transport).empty();
    plan_.uses_rdma =
        is_told && report_.selected && pytorch_will_use_rdma(machine(), seen_.settings);
    check_the_users_transport();
    describe_port();
    steer_pytorch();
    steer_poptorch();
    set(variable::exported, or_else(join(exported_, ","), "none"));
    if (plan_.uses_rdma && plan_.outcome == Status::pass) plan_.warnings.emplace_back(known_faults);
    if (!starts_job()) return;
    plan_.choice = describe_choice();
    const std::string lost = describe_lost_ports(machine(), seen_.settings);
    if (!lost.empty()) plan_.warnings.push_back("the job's network has lost " + lost);
  }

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

  void check_the_users_transport() {
    const std::string transport = users(variable::transport);
    if (const std::string trouble = misspelling(transport); !trouble.empty())
      return object(trouble);
    if (transport != ibverbs_transport) return;
    const auto& pytorch = machine().get<PytorchFacts>();
    if (!pytorch.was_read || pytorch.has_ibverbs) return;
    const std::string trouble = std::string(variable::transport) + " is " + ibverbs_transport +
                                ", but " + pytorch.library +
                                " lacks that transport, so that PyTorch would fail. Fix: unset " +
                                variable::transport + " to use TCP.";
    // With no command, that the job will use the active Python is only a guess.
    if (seen_.settings.command.empty()) return plan_.warnings.push_back(trouble);
    object(trouble);
  }

  void describe_build() {
    if (seen_.settings.purpose == Purpose::run) return;
    const Verbs verbs = report_.verbs.value_or(Verbs{});
    set("IBDETECT_ENABLED", report_.enabled ? "1" : "0");
    set("IBDETECT_VERBS_LIBRARY", verbs.library);
    set("IBDETECT_VERBS_INCLUDE_DIR", or_else(verbs.include_dir, report_.headers));
    for (const Note& finding : seen_.notes) {
      if (finding.code == code::library_replaced.name && plan_.outcome == Status::pass)
        plan_.warnings.push_back(finding.text());
    }
  }

  /// These are set even when empty, so that nothing is left over from an earlier run.
  void describe_port() {
    const Selection selected = report_.selected.value_or(Selection{});
    set(variable::selected_device, selected.device);
    set(variable::selected_port, report_.selected ? std::to_string(selected.port) : "");
    set(variable::selected_gid_index,
        selected.gid_index ? std::to_string(*selected.gid_index) : "");
  }

  void steer_pytorch() {
    const bool may_name = report_.selected && report_.selected->port == 1 &&
                          (plan_.uses_rdma || seen_.settings.may_export_rdma());
    const Selection selected = may_name ? *report_.selected : Selection{};
    offer(variable::device, selected.device);
    offer(variable::gid_index, selected.gid_index ? std::to_string(*selected.gid_index) : "");
    if (plan_.uses_rdma && users(variable::transport).empty())
      set(variable::transport, ibverbs_transport);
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
    return "selected " + place + "; " +
           (transport.empty() ? "PyTorch's Gloo stays on TCP, its default"
                              : variable::transport + (" stays " + transport));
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
