#include "plan/project_needs.h"

#include "checks/cuda/cuda.h"
#include "model/check.h"
#include "model/findings.h"
#include "plan/project_facts.h"
#include "support/path.h"

namespace ibdetect {
namespace {

class Fitter {
 public:
  Fitter(const Project& project, Check check, const Examination& seen)
      : project_(project),
        name_(project.name),
        check_(check),
        title_(backend_info(check).title),
        seen_(seen),
        backend_(seen.report.backends.at(check)) {}

  Fit fit() {
    list_parts();
    if (!cmake_can_carry(backend_.root)) {
      stop({std::string("CMake cannot carry its path (") + what_cmake_cannot_carry + ")",
            "Link a plainer name to it, and set " + root_variable() + " to that."});
    } else if (check_ == Check::cuda && backend_.compiler.empty()) {
      stop({backend_.root + " has no working nvcc", install_fix("nvcc")});
    } else {
      check_needs();
      if (check_ == Check::cuda && project_.native_code_from != nullptr) check_native_code();
    }
    for (const Note& finding : seen_.notes) {
      if (finding.check == check_ && finding.effect() == Effect::stops_backend)
        stop({finding.message, finding.fix, true});
    }
    return std::move(fit_);
  }

 private:
  void stop(const Obstacle& obstacle) { fit_.obstacles[{check_}].push_back(obstacle); }

  [[nodiscard]] std::string root_variable() const { return backend_info(check_).root_variable; }

  [[nodiscard]] std::string install_fix(const std::string& what) const {
    return "Install " + what + " there, or set " + root_variable() + " to a whole toolkit.";
  }

  void list_parts() {
    for (const auto& [name, part] : backend_.parts) {
      if (fact::is_whole(part)) fit_.parts.insert({check_, name});
    }
    for (const std::string& extra : toolkit_of(seen_.facts, check_).extras)
      fit_.parts.insert({check_, extra});
    const std::string_view compiler = backend_.compiler;
    if (!compiler.empty()) fit_.parts.insert({check_, compiler.substr(compiler.rfind('/') + 1)});
  }

  [[nodiscard]] std::optional<Obstacle> explain_lack(Feature missing) const {
    const Toolkit& toolkit = toolkit_of(seen_.facts, check_);
    if (toolkit.obstacles.contains(missing)) return toolkit.obstacles.at(missing);
    const auto explain = backend_info(check_).explain_lack;
    return explain == nullptr ? std::nullopt : explain(missing, name_, toolkit);
  }

  /// Why something that is there does not meet the need.
  [[nodiscard]] std::optional<Obstacle> flaw(const Need& need) const {
    const bool is_backend = need.feature.part.empty();
    const std::string what = is_backend ? title_ : std::string(need.feature.part);
    const auto found = backend_.parts.find(what);
    const Part part = found == backend_.parts.end() ? Part{} : found->second;
    const std::string& version = is_backend ? backend_.version : part.version;
    if (!version.empty() && natural_less(version, need.oldest)) {
      return Obstacle{
          name_ + " needs " + what + " " + need.oldest + " or later, and this is " + version,
          "Upgrade " + what + ". For an older " + name_ +
              " that takes it, turn the switch on yourself."};
    }
    if (need.kind == Need::Kind::any_name || part.library.empty() || part.library.ends_with(".so"))
      return std::nullopt;
    const std::string link = part.library.substr(0, part.library.rfind(".so")) + ".so";
    return Obstacle{name_ + " looks for " + name_of(link) + ", and there is only " + part.library,
                    "ln -s " + shell_word(name_of(part.library)) + " " + shell_word(link)};
  }

  void check_needs() {
    Strings missing;
    for (const Need& need : project_.needs) {
      if (need.feature.check != check_) continue;
      const bool is_optional = need.kind == Need::Kind::optional;
      const bool is_there = need.feature.part.empty() || fit_.parts.contains(need.feature);
      if (const auto obstacle = is_there ? flaw(need) : explain_lack(need.feature)) {
        fit_.obstacles[is_optional ? need.feature : need.feature.whole()].push_back(*obstacle);
      } else if (!is_there && !is_optional) {
        missing.emplace_back(need.feature.part);
      }
    }
    if (missing.empty()) return;
    stop({name_ + " will not build without " + join(missing, ", ") + ", which " + title_ + " in " +
              backend_.root + " lacks",
          install_fix("the development files")});
  }

  /// Native code runs on GPUs of its own major architecture, from its own minor one on.
  void check_native_code() {
    const std::string oldest = project_.native_code_from;
    const Strings built = fact::cuda_architectures_from(seen_, oldest);
    if (built.empty()) {
      return stop({name_ + " takes no architecture below " + oldest,
                   "Set CUDAARCHS or IBDETECT_TARGET for newer GPUs."});
    }
    if (!toolkit_of(seen_.facts, check_).user_architectures.empty()) return;
    const auto runs = [&](const std::string& gpu) {
      return std::ranges::any_of(built, [&](const std::string& code) {
        return leading_int(code).value_or(0) / 10 == leading_int(gpu).value_or(0) / 10 &&
               !natural_less(gpu, code);
      });
    };
    for (const Machine& machine : seen_.facts.machines) {
      if (!machine.get<Gpus>().nvidia.none_runs(runs)) continue;
      return stop({name_ + " makes no PTX, and its code for " + join(built, " and ") +
                       " would not run on " + machine.title() + "'s GPUs",
                   "Use a CUDA toolkit that knows those GPUs. They must be of architecture " +
                       oldest + " or later."});
    }
  }

  const Project& project_;
  const std::string name_;
  const Check check_;
  const std::string title_;
  const Examination& seen_;
  const Backend& backend_;
  Fit fit_;
};

}  // namespace

Fit fit_of(const Project& project, Check backend, const Examination& seen) {
  return Fitter(project, backend, seen).fit();
}

}  // namespace ibdetect
