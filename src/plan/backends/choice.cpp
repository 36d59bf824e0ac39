#include "plan/backends/choice.h"

#include <set>

#include "model/checks.h"
#include "plan/backends/project_needs.h"

namespace ibdetect {
namespace {

using Features = std::set<Feature>;

/// Whether the user's own value for a switch turns its feature on or off.
std::optional<bool> users_wish(const Switch& entry, const std::string& value) {
  if (value.empty()) return std::nullopt;
  if (entry.kind == Switch::Kind::toggle) return parse_switch(value);
  if (entry.kind != Switch::Kind::choice) return std::nullopt;
  // FlexFlow's hip_cuda is a choice of CUDA too.
  return value == entry.text || ends_with(value, std::string("_") + to_string(entry.feature.check));
}

class BackendChooser {
 public:
  BackendChooser(const Project& project, const Examination& seen, BuildPlan& plan)
      : project_(project), seen_(seen), plan_(plan) {}

  void choose() {
    for (const Check check : project_.backends()) decide_backend(check);
    apply_users_choices();
    explain_obstacles();
    remark_if_no_backend();
    for (const Feature feature : on_) {
      if (is_on(feature)) plan_.features_on.push_back(feature);
    }
  }

 private:
  void remark(const std::string& text) { plan_.remarks.push_back(text); }

  [[nodiscard]] bool is_on(Feature feature) const {
    return on_.count(feature) != 0 && on_.count(feature.whole()) != 0;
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
    for (const Switch& entry : project_.switches) {
      if (seen_.report.backends.count(entry.feature.check) == 0) continue;
      const auto wish = users_wish(entry, seen_.facts.user[entry.name]);
      if (!wish) continue;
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

  const Project& project_;
  const Examination& seen_;
  BuildPlan& plan_;
  Features on_;
  std::map<Feature, std::vector<Obstacle>> obstacles_;
};

}  // namespace

void choose_backends(const Project& project, const Examination& seen, BuildPlan& plan) {
  BackendChooser(project, seen, plan).choose();
}

}  // namespace ibdetect
