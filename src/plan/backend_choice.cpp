#include "plan/backend_choice.h"

#include <set>

#include "checks/cuda/cuda.h"
#include "model/check.h"
#include "plan/project_facts.h"
#include "plan/project_needs.h"

namespace ibdetect {
namespace {

using Features = std::set<Feature>;

/// Whether the user's own value for a switch turns its feature on or off.
std::optional<bool> users_wish(const Switch& entry, const std::string& value) {
  if (value.empty()) return std::nullopt;
  if (entry.kind == Switch::Kind::toggle) return parse_switch(value);
  if (entry.kind != Switch::Kind::choice) return std::nullopt;
  // FlexFlow's hip_cuda is a choice of CUDA too.
  return value == entry.text || value.ends_with(std::string("_") + to_string(entry.feature.check));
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
    insist_on_required();
    if (is_on(feature::cuda)) remark_on_cuda();
    for (const Feature feature : on_) {
      if (is_on(feature)) plan_.features_on.push_back(feature);
    }
  }

 private:
  void remark(const std::string& text) { plan_.remarks.push_back(text); }

  [[nodiscard]] bool is_on(Feature feature) const {
    return on_.contains(feature) && on_.contains(feature.whole());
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
      if (!seen_.report.backends.contains(entry.feature.check)) continue;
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

    keep_one_gpu_backend(forced);
  }

  /// A build takes one: the first that the user turned on, or else the first that is on.
  void keep_one_gpu_backend(const Features& forced) {
    std::vector<Check> rivals = project_.backends();
    std::erase_if(rivals, [](Check check) { return !backend_info(check).is_for_gpus; });
    auto kept = std::ranges::find_if(rivals, [&](Check check) { return forced.contains({check}); });
    const bool is_users = kept != rivals.end();
    if (!is_users) kept = std::ranges::find_if(rivals, [&](Check check) { return is_on({check}); });
    for (auto rival = is_users ? rivals.begin() : kept; rival != rivals.end(); ++rival) {
      if (rival == kept) continue;
      on_.erase({*rival});
      obstacles_.erase({*rival});
      if (!forced.contains({*rival})) continue;
      remark(to_string(*rival) + std::string(" is off: you turned on both ") +
             backend_info(*kept).title + " and " + backend_info(*rival).title +
             ", and a build takes one");
    }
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

  /// One that was not found has failed its check, and the report says why.
  void insist_on_required() {
    for (const Check check : every_backend()) {
      // ibdetect_configure_gloo() serves a project that may use other backends by itself.
      const bool concerns_it = std::ranges::contains(project_.backends(), check) ||
                               seen_.settings.purpose != Purpose::configure;
      if (!concerns_it || !std::ranges::contains(seen_.settings.require, check) || is_on({check}) ||
          !seen_.report.passed(check))
        continue;
      remark(to_string(check) + std::string(" is required, and ") + project_.name +
             " does not get it");
      plan_.succeeds = false;
    }
  }

  void remark_on_cuda() {
    if (seen_.facts.get<CudaBuild>().proof.result == KernelProof::Result::not_recorded)
      remark("cuda is on without a trial, because the snapshot is of an earlier release");
    if (project_.name != std::string_view("paddle")) return;
    const Strings built = split(fact::paddle_architectures(seen_, feature::cuda), ";");
    for (const std::string& entry : fact::cuda_architectures_from(seen_, "0")) {
      const std::size_t letter = entry.find_first_of("af");
      if (!std::ranges::contains(built, entry.substr(0, letter)))
        return remark("paddle gets PTX, and no native code, for " + entry + " and later");
      if (letter == std::string::npos) continue;
      remark("paddle cannot be given " + entry + ", so it builds " + entry.substr(0, letter) +
             ", which runs on the same GPUs");
    }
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
