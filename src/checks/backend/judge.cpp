
#include "checks/backend/backend.h"
#include "checks/backend/gpus.h"

namespace ibdetect {

std::vector<Check> every_backend() {
  std::vector<Check> checks;
  for (const Check check : every_check) {
    if (info_of(check).backend != nullptr) checks.push_back(check);
  }
  return checks;
}

Judgement judge_backend(Check check, const Facts& facts, Backend& backend) {
  const BackendInfo& kind = backend_info(check);
  const Toolkit& toolkit = toolkit_of(facts, check);
  const std::string title = kind.title;
  backend = toolkit.backend;
  Judgement judgement;
  if (!backend.found && !toolkit.complete) {
    judgement.conclude_unrecorded("the search for " + title);
  } else if (!backend.found && toolkit.broken.empty()) {
    judgement.conclude(Status::fail, code::toolkit_missing, title + " was not found",
                       "Install " + title + ", or set " + kind.root_variable + " to its root.");
  } else if (!toolkit.broken.empty()) {
    const std::string source = toolkit.given_by.empty() ? "" : " (from " + toolkit.given_by + ")";
    judgement.report(!backend.found, Severity::info, code::toolkit_broken,
                     title + " is incomplete" + source + ": " + join(toolkit.broken, "; "),
                     "Install its development packages, or set " + std::string(kind.root_variable) +
                         " to a whole toolkit.");
  }
  if (!toolkit.missing_parts.empty()) {
    judgement.note(
        Severity::info, code::toolkit_part_missing,
        title + " in " + backend.root + " has no " + join(toolkit.missing_parts, ", no "),
        "Install those that your build needs, into the same root.");
  }
  if (backend.found) {
    judgement.summary =
        title + " " + or_else(backend.version, "of unknown version") + " in " + backend.root;
  }
  kind.judge(toolkit, facts, backend, judgement);
  if (backend.architectures.empty()) return judgement;
  judgement.summary += "; " + count_of(backend.devices.size(), "GPU") + " seen; builds for " +
                       join(backend.architectures, " ");
  return judgement;
}

Strings collect_gpus(const Facts& facts, GpuFacts Gpus::* vendor, Backend& backend,
                     Judgement& judgement) {
  Strings architectures;
  bool all_known = true;
  for (const Machine& machine : facts.machines) {
    const GpuFacts& seen = machine.get<Gpus>().*vendor;
    const bool is_first = &machine == facts.machines.data();
    if (is_first) backend.driver_version = seen.driver_version;
    for (const Gpu& gpu : seen.gpus) {
      if (gpu.visible && is_first) backend.devices.push_back(gpu.accelerator);
    }
    for (const std::string& architecture : seen.architectures()) {
      all_known = all_known && !architecture.empty();
      add_once(architectures, architecture);
    }
    if (!seen.problem.empty() && backend.found) {
      judgement.note(Severity::warning, code::gpu_query_failed,
                     machine.title() + "'s GPUs could not all be listed: " + seen.problem,
                     "Check that the GPU driver is loaded and matches its tools.");
    }
  }
  sort_naturally(architectures);
  return all_known ? architectures : Strings();
}

void check_vendor(const Facts& facts, Check backend, GpuFacts Gpus::* own, GpuFacts Gpus::* other,
                  const std::string& list_variable, Judgement& judgement) {
  if (facts.machines.empty() || !facts.machines[0].label.empty()) return;
  const GpuFacts& ours = facts.machines[0].get<Gpus>().*own;
  const GpuFacts& theirs = facts.machines[0].get<Gpus>().*other;
  if (!ours.gpus.empty() || !ours.complete || !ours.driver_version.empty() || theirs.gpus.empty())
    return;
  judgement.note(Severity::warning, code::gpu_other_vendor,
                 std::string(backend_info(backend).title) +
                     " code would not run on this machine's " + theirs.gpus[0].accelerator.name,
                 "To build for other machines, set " + list_variable + " or IBDETECT_TARGET.");
}

}  // namespace ibdetect
