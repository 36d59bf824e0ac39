#include "plan/build_plan.h"

#include "model/check.h"
#include "model/findings.h"
#include "plan/backend_choice.h"
#include "support/path.h"

namespace ibdetect {
namespace {

/// Why the project cannot be made to use the files that we proved; empty if it can.
std::string verbs_obstacle(const Project& project, const Verbs& verbs) {
  if (!cmake_can_carry(verbs.library) || !cmake_can_carry(verbs.include_dir))
    return std::string("CMake cannot carry their paths (") + what_cmake_cannot_carry + ")";
  if (project.finds_verbs_itself && name_of(verbs.library) != "libibverbs.so") {
    return "its search finds only a file named libibverbs.so; link that name to " + verbs.library;
  }
  return {};
}

class BuildPlanner {
 public:
  BuildPlanner(const Project& project, const Examination& seen) : project_(project), seen_(seen) {}

  BuildPlan plan() {
    plan_.reads = project_.reads;
    plan_.succeeds = seen_.report.requirements_met;
    decide_infiniband();
    choose_backends(project_, seen_, plan_);
    pass_on_findings();
    for (const Switch& entry : project_.switches) {
      if (entry.feature == feature::infiniband ||
          seen_.report.backends.contains(entry.feature.check))
        assign(entry);
    }
    return std::move(plan_);
  }

 private:
  void remark(const std::string& text) { plan_.remarks.push_back(text); }

  [[nodiscard]] bool is_on(Feature feature) const {
    return feature == feature::infiniband ? has_infiniband_
                                          : std::ranges::contains(plan_.features_on, feature);
  }

  void decide_infiniband() {
    const Report& report = seen_.report;
    const auto is_for_it = [](const Switch& entry) { return entry.feature == feature::infiniband; };
    if (!std::ranges::any_of(project_.switches, is_for_it)) return;
    if (!report.enabled || !report.verbs) {
      // Where it is undecided or an error, the report's own explanation is shown.
      if (report.mode == Mode::automatic && !report.undecided)
        remark("InfiniBand disabled: " + report.reason);
      return;
    }
    const std::string obstacle = verbs_obstacle(project_, *report.verbs);
    if (obstacle.empty()) {
      has_infiniband_ = true;
      return;
    }
    remark(std::string("InfiniBand is off, because ") + project_.name +
           " cannot be given the files that link: " + obstacle);
    if (report.mode == Mode::on) plan_.succeeds = false;
  }

  void pass_on_findings() {
    const Report& report = seen_.report;
    for (const Note& finding : seen_.notes) {
      const Effect effect = finding.effect();
      const std::string text = finding.text();
      const bool is_about_backend = report.backends.contains(finding.check);
      const bool backend_matters = is_on({finding.check}) || !report.passed(finding.check);
      if (effect == Effect::stops_backend) continue;  // it is among the obstacles
      if (effect == Effect::warns_builds) {
        plan_.warnings.push_back(text);
      } else if (is_about_backend && backend_matters && finding.severity != Severity::info) {
        remark(text);
      }
    }
  }

  /// Empty if the switch is left out. It is not for the kinds that are given when a feature is off.
  [[nodiscard]] std::string value_of(const Switch& entry) const {
    const bool on = is_on(entry.feature);
    if (entry.kind == Switch::Kind::toggle) {
      if (project_.reads == Project::Reads::environment) return on ? "1" : "0";
      return on ? "ON" : "OFF";
    }
    if (!on) return {};
    const std::string& users = seen_.facts.user[entry.name];
    std::string ours = entry.fact == nullptr ? entry.text : entry.fact(seen_, entry.feature);
    if (ours.empty() || entry.kind == Switch::Kind::proved) return ours;
    if (entry.kind != Switch::Kind::path_list) return or_else(users, ours);

    // A project that is led to libibverbs this way turns such a variable into a CMake list.
    const bool is_cmake_list =
        project_.finds_verbs_itself && std::string_view(entry.name).starts_with("CMAKE_");
    const char* separator = is_cmake_list ? ";" : ":";
    Strings dirs = split(ours, separator);
    for (const std::string& dir : split(users, ":;")) add_once(dirs, dir);
    return join(dirs, separator);
  }

  void assign(const Switch& entry) {
    const bool is_for_lack = entry.kind == Switch::Kind::if_lacking;
    if (is_for_lack && !is_on(entry.feature.whole())) return;
    const bool is_for_off = is_for_lack || entry.kind == Switch::Kind::when_off;
    const std::string value =
        is_for_off ? or_else(seen_.facts.user[entry.name], entry.text) : value_of(entry);
    if (is_for_off ? is_on(entry.feature) : value.empty()) return;
    if (value.contains('\n'))
      return remark(std::string(entry.name) + " is left out: its value has a line break");
    plan_.switches.push_back({entry.name, value});
  }

  const Project& project_;
  const Examination& seen_;
  bool has_infiniband_ = false;
  BuildPlan plan_;
};

}  // namespace

BuildPlan plan_build(const Project& project, const Examination& seen) {
  return BuildPlanner(project, seen).plan();
}

}  // namespace ibdetect
