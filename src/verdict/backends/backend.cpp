#include "verdict/judgement.h"

namespace ibdetect {
namespace {

struct BackendKind {
  const char* title;
  const char* root_variable;
  void (*judge)(const Toolkit&, const Facts&, Backend&, Judgement&);
};

BackendKind backend_kind(Check check) {
  if (check == Check::cuda) return {"CUDA", "CUDA_HOME", judge_cuda};
  if (check == Check::rocm) return {"ROCm", "ROCM_PATH", judge_rocm};
  return {"Poplar", "POPLAR_SDK_DIR", judge_ipu};
}

}  // namespace

Judgement judge_backend(Check check, const Facts& facts, Backend& backend) {
  const BackendKind kind = backend_kind(check);
  const Toolkit& toolkit = facts.toolkits.at(check);
  const std::string title = kind.title;
  backend = toolkit.backend;
  Judgement judgement;
  if (!backend.found && !toolkit.complete) {
    judgement.conclude_unrecorded("the search for " + title);
  } else if (!backend.found && toolkit.broken.empty()) {
    judgement.conclude(Status::fail, "toolkit-missing", title + " was not found",
                       "Install " + title + ", or set " + kind.root_variable + " to its root.");
  } else if (!toolkit.broken.empty()) {
    const std::string source = toolkit.given_by.empty() ? "" : " (from " + toolkit.given_by + ")";
    judgement.report(!backend.found, Severity::info, "toolkit-broken",
                     title + " is incomplete" + source + ": " + join(toolkit.broken, "; "),
                     "Install its development packages, or set " + std::string(kind.root_variable) +
                         " to a whole toolkit.");
  }
  if (!toolkit.missing_parts.empty()) {
    judgement.note(
        Severity::info, "toolkit-part-missing",
        title + " in " + backend.root + " has no " + join(toolkit.missing_parts, ", no "),
        "Install those that your build needs, into the same root.");
  }
  kind.judge(toolkit, facts, backend, judgement);
  if (!backend.found) return judgement;

  judgement.summary =
      title + " " + or_else(backend.version, "of unknown version") + " in " + backend.root;
  if (check == Check::ipu) {
    judgement.summary += "; IPU access: " + or_else(backend.ipu_access, "unknown");
  } else {
    judgement.summary += "; " + count_of(backend.devices.size(), "GPU") + " seen; builds for " +
                         join(backend.architectures, " ");
  }
  return judgement;
}

Strings collect_gpus(const Facts& facts, GpuFacts Machine::*vendor, Backend& backend,
                     Judgement& judgement) {
  Strings architectures;
  bool all_known = true;
  for (const Machine& machine : facts.machines) {
    const GpuFacts& seen = machine.*vendor;
    const bool is_first = &machine == facts.machines.data();
    if (is_first) backend.driver_version = seen.driver_version;
    for (const Gpu& gpu : seen.gpus) {
      if (gpu.visible && is_first) backend.devices.push_back(gpu.accelerator);
      const std::string& architecture = gpu.accelerator.architecture;
      if (!gpu.visible && seen.order_is_sure) continue;
      all_known = all_known && !architecture.empty();
      add_once(architectures, architecture);
    }
    if (!seen.problem.empty() && backend.found) {
      judgement.note(Severity::warning, "gpu-query-failed",
                     machine.title() + "'s GPUs could not be listed: " + seen.problem,
                     "Check that the GPU driver is loaded and matches its tools.");
    }
  }
  std::sort(architectures.begin(), architectures.end(), natural_less);
  return all_known ? architectures : Strings();
}

}  // namespace ibdetect
