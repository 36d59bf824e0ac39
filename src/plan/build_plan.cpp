#include "plan/build_plan.h"

#include <set>

#include "model/checks.h"
#include "model/findings.h"
#include "plan/project_needs.h"
#include "support/path.h"

namespace ibdetect {
namespace {

using Features = std::set<Feature>;

/// Why the project cannot be made to use the files that we proved; empty if it can.
std::string verbs_obstacle(const Project& project, const Verbs& verbs) {
  if (!cmake_can_carry(verbs.library) || !cmake_can_carry(verbs.include_dir))
    return std::string("CMake cannot carry their paths (") + what_cmake_cannot_carry + ")";
  if (project.finds_verbs_itself && name_of(verbs.library) != "libibverbs.so") {
    return "its search finds only a file named libibverbs.so; link that name to " + verbs.library;
  }
  return {};
}

/// Whether the user's own value for a switch turns its feature on or off.
std::optional<bool> users_wish(const Switch& entry, const std::string& value) {
  if (value.empty()) return std::nullopt;
  if (entry.kind == Switch::Kind::toggle) return parse_switch(value);
  if (entry.kind != Switch::Kind::choice) return std::nullopt;
  // FlexFlow's hip_cuda is a choice of CUDA too.
  return value == entry.text || ends_with(value, std::string("_") + to_string(entry.feature.check));
}

class BuildPlanner {
 public:
  BuildPlanner(const Project& project, const Examination& seen) : project_(project), seen_(seen) {
    for (const Switch& entry : project.switches) {
      if (entry.feature == feature::infiniband ||
          seen.report.backends.count(entry.feature.check) != 0)
        switches_.push_back(entry);
    }
  }

  BuildPlan plan() {
    plan_.reads = project_.reads;
    plan_.succeeds = seen_.report.requirements_met;
    decide_infiniband();
    for (const Check check : project_.backends()) decide_backend(check);
    apply_users_choices();
    explain_obstacles();
    remark_if_no_backend();
    pass_on_findings();
    for (const Switch& entry : switches_) assign(entry);
    for (const Check check : project_.backends()) {
      if (is_on({check})) plan_.backends_on.push_back(check);
    }
    return std::move(plan_);
  }

 private:
  void remark(const std::string& text) { plan_.remarks.push_back(text); }

  [[nodiscard]] bool is_on(Feature feature) const {
    return on_.count(feature) != 0 && on_.count(feature.whole()) != 0;
  }

  void decide_infiniband() {
    const Report& report = seen_.report;
    const auto is_for_it = [](const Switch& entry) { return entry.feature == feature::infiniband; };
    if (std::none_of(switches_.begin(), switches_.end(), is_for_it)) return;
    if (!report.enabled || !report.verbs) {
      // Where it is undecided or an error, the report's own explanation is shown.
      if (report.mode == Mode::automatic && !report.undecided)
        remark("InfiniBand disabled: " + report.reason);
      return;
    }
    const std::string obstacle = verbs_obstacle(project_, *report.verbs);
    if (obstacle.empty()) {
      on_.insert(feature::infiniband);
      return;
    }
    remark(std::string("InfiniBand is off, because ") + project_.name +
           " cannot be given the files that link: " + obstacle);
    if (report.mode == Mode::on) plan_.succeeds = false;
  }

  void decide_backend(Check check) {
    if (!seen_.report.passed(check)) return;
    Fit fit = fit_of(project_, check, seen_);
    on_.insert({check});
    on_.merge(fit.parts);
    for (const auto& entry : fit.obstacles) on_.erase(entry.first);
    obstacles_.merge(fit.obstacles);
  }

  /// InfiniBand is not among them, because the mode is the user's setting for that.
  void apply_users_choices() {
    Features forced;
    for (const Switch& entry : switches_) {
      const auto wish = users_wish(entry, seen_.facts.user[entry.name]);
      if (!wish || entry.feature == feature::infiniband) continue;
      if (*wish) {
        forced.insert(entry.feature);
      } else {
        on_.erase(entry.feature);
        obstacles_.erase(entry.feature);
      }
    }
    on_.insert(forced.begin(), forced.end());

    // A build takes one GPU backend. That is CUDA, unless the user asked for ROCm alone.
    const bool wants_cuda = forced.count(feature::cuda) != 0;
    const bool wants_rocm = forced.count(feature::rocm) != 0;
    const auto pass_over = [&](Feature backend) {
      on_.erase(backend);
      obstacles_.erase(backend);
    };
    if (wants_rocm && !wants_cuda) pass_over(feature::cuda);
    if (is_on(feature::cuda)) pass_over(feature::rocm);
    if (wants_rocm && wants_cuda)
      remark("rocm is off: you turned on both CUDA and ROCm, and a build takes one");
  }

  void explain_obstacles() {
    for (const auto& [feature, obstacles] : obstacles_) {
      const bool is_part = !feature.part.empty();
      if (is_part && !is_on(feature.whole())) continue;
      const std::string name = is_part ? std::string(feature.part) : to_string(feature.check);
      for (const Obstacle& obstacle : obstacles) {
        if (is_on(feature)) {
          plan_.warnings.push_back(name + " is on as you asked, but " + obstacle.text());
        } else {
          (obstacle.is_finding ? plan_.warnings : plan_.remarks)
              .push_back(name + " is off: " + obstacle.text());
        }
      }
    }
  }

  void remark_if_no_backend() {
    Strings titles;
    bool has_backend = false;
    for (const Check check : project_.backends()) {
      titles.emplace_back(backend_info(check).title);
      has_backend = has_backend || is_on({check});
    }
    if (project_.needs_a_backend && !has_backend)
      remark(project_.name + (" will not build without " + join(titles, " or ")));
  }

  void pass_on_findings() {
    const Report& report = seen_.report;
    for (const Finding& finding : report.findings) {
      const Effect effect = effect_of(finding);
      const std::string text = finding.message + ". Fix: " + finding.fix;
      const bool is_about_backend = report.backends.count(finding.check) != 0;
      const bool backend_matters = is_on({finding.check}) || !report.passed(finding.check);
      if (effect == Effect::stops_backend) continue;  // it is among the obstacles
      if (effect == Effect::warns_builds) {
        plan_.warnings.push_back(text);
      } else if (is_about_backend && backend_matters && finding.severity != Severity::info) {
        remark(text);
      }
    }
  }

  [[nodiscard]] std::optional<std::string> value_of(const Switch& entry) const {
    const bool on = is_on(entry.feature);
    if (entry.kind == Switch::Kind::toggle) {
      if (project_.reads == Project::Reads::environment) return on ? "1" : "0";
      return on ? "ON" : "OFF";
    }
    const std::string& users = seen_.facts.user[entry.name];
    if (entry.kind == Switch::Kind::when_off) {
      return on ? std::nullopt : std::optional(or_else(users, entry.text));
    }
    if (!on) return std::nullopt;
    const std::string ours = entry.fact == nullptr ? entry.text : entry.fact(seen_, entry.feature);
    if (ours.empty()) return std::nullopt;
    if (entry.kind == Switch::Kind::proved) return ours;
    if (entry.kind != Switch::Kind::path_list) return or_else(users, ours);

    const char* separator = starts_with(entry.name, "CMAKE_") ? ";" : ":";
    Strings dirs = split(ours, separator);
    for (const std::string& dir : split(users, ":;")) add_once(dirs, dir);
    return join(dirs, separator);
  }

  void assign(const Switch& entry) {
    const auto value = value_of(entry);
    if (!value) return;
    if (contains(*value, "\n"))
      return remark(std::string(entry.name) + " is left out: its value has a line break");
    plan_.switches.push_back({entry.name, *value});
  }

  const Project& project_;
  const Examination& seen_;
  std::vector<Switch> switches_;
  Features on_;
  std::map<Feature, std::vector<Obstacle>> obstacles_;
  BuildPlan plan_;
};

}  // namespace

BuildPlan plan_build(const Project& project, const Examination& seen) {
  return BuildPlanner(project, seen).plan();
}

}  // namespace ibdetect
