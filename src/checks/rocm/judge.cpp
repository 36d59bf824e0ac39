#include "checks/fixes.h"
#include "checks/rocm/rocm.h"

namespace ibdetect {
namespace {

/// The user's own list of architectures says that the build is meant for other machines.
void check_amd_driver(const Machine& machine, const Toolkit& toolkit, Judgement& judgement) {
  const GpuFacts& amd = machine.get<Gpus>().amd;
  const Strings& idle = machine.get<AmdDriverFacts>().idle_accelerators;
  const bool is_target = !machine.label.empty();
  std::string lack;
  if (!idle.empty()) {
    lack = " has no driver for its AMD GPU at PCI " + name_some(idle);
  } else if (is_target && amd.gpus.empty() && amd.complete) {
    lack = " shows no AMD GPU";
  } else if (is_target && amd.kfd_access == Outcome::absent) {
    lack = " has no /dev/kfd";
  }
  if (lack.empty()) return;
  judgement.note(toolkit.user_architectures.empty() ? Severity::warning : Severity::info,
                 code::gpu_driver_missing,
                 machine.title() + lack + ", so HIP code will not run there",
                 "Load the amdgpu driver there, or set PYTORCH_ROCM_ARCH to build all the same.");
}

void check_kfd(const Machine& machine, Judgement& judgement) {
  const GpuFacts& amd = machine.get<Gpus>().amd;
  if (amd.kfd_access != Outcome::absent && amd.kfd_access != Outcome::denied) return;
  const bool absent = amd.kfd_access == Outcome::absent;
  judgement.note(
      Severity::warning, code::kfd_access,
      machine.title() + " has an AMD GPU, but /dev/kfd " +
          (absent ? "is missing" : "is closed to this user"),
      absent || in_container(machine.platform)
          ? "Start the container with --device=/dev/kfd --device=/dev/dri --group-add video"
          : "sudo usermod -aG render,video \"$USER\"  # then log in again");
}

/// A target may carry features, as in gfx90a:xnack+. A compiler that gave no list is trusted.
bool hip_can_build(const Toolkit& toolkit, const std::string& target) {
  const Strings& known = toolkit.compiler_architectures;
  return known.empty() || std::ranges::contains(known, target.substr(0, target.find(':')));
}

void note_unbuildable(Code code, const std::string& what, const Backend& rocm,
                      Judgement& judgement) {
  judgement.note(Severity::warning, code,
                 "the compiler of ROCm " + rocm.version + " cannot build for " + what,
                 "Use a ROCm that can, or set PYTORCH_ROCM_ARCH to targets that this one knows.");
}

/// An integrated GPU that ROCm does not know stops nothing, if the machine has another.
Strings buildable_gpus(const Toolkit& toolkit, const Facts& facts, const Strings& seen,
                       const Backend& rocm, Judgement& judgement) {
  const auto runs = [&](const std::string& gpu) { return hip_can_build(toolkit, gpu); };
  Strings kept;
  Strings left;
  for (const std::string& gpu : seen) (runs(gpu) ? kept : left).push_back(gpu);
  if (left.empty()) return kept;
  const bool stops = std::ranges::any_of(facts.machines, [&](const Machine& machine) {
    return machine.get<Gpus>().amd.none_runs(runs);
  });
  note_unbuildable(stops ? code::architecture_unsupported : code::gpu_left_out,
                   "a GPU of architecture " + join(left, " or "), rocm, judgement);
  return stops ? seen : kept;
}

}  // namespace

void judge_rocm(const Toolkit& toolkit, const Facts& facts, Backend& rocm, Judgement& judgement) {
  const Strings seen = collect_gpus(facts, &Gpus::amd, rocm, judgement);
  for (const Machine& machine : facts.machines) check_kfd(machine, judgement);
  if (!rocm.found) return;
  for (const Machine& machine : facts.machines) check_amd_driver(machine, toolkit, judgement);
  if (const Strings& named = facts.get<HipFacts>().passed_over; !named.empty()) {
    judgement.note(Severity::warning, code::hip_choice_fixed,
                   "CMake has enabled HIP in this build folder and keeps that ROCm, so " +
                       join(named, " and ") + " cannot be used",
                   "To change it, configure again with cmake --fresh.");
  }
  if (toolkit.obstacles.contains(feature::hip_language)) {
    const Obstacle& obstacle = toolkit.obstacles.at(feature::hip_language);
    judgement.note(Severity::warning, code::hip_build_failed, obstacle.reason, obstacle.fix);
  }
  for (const std::string& entry : split(toolkit.user_architectures, ";, \t\r\n")) {
    if (!entry.starts_with("gfx")) continue;
    add_once(rocm.architectures, entry);
    if (!hip_can_build(toolkit, entry))
      note_unbuildable(code::architecture_unsupported, entry + " of your list", rocm, judgement);
  }
  if (!rocm.architectures.empty()) return;
  check_vendor(facts, Check::rocm, &Gpus::amd, &Gpus::nvidia, "PYTORCH_ROCM_ARCH", judgement);
  rocm.architectures = buildable_gpus(toolkit, facts, seen, rocm, judgement);
  if (!rocm.architectures.empty()) return;
  rocm.architectures = {"gfx906", "gfx908", "gfx90a"};
  if (!toolkit.compiler_architectures.empty()) {
    rocm.architectures.append_range(Strings{"gfx942", "gfx950"});
    std::erase_if(rocm.architectures,
                  [&](const std::string& target) { return !hip_can_build(toolkit, target); });
  }
  if (rocm.architectures.empty())
    return note_unbuildable(code::architecture_unsupported, "any data-centre GPU", rocm, judgement);
  judgement.note(Severity::warning, code::architectures_assumed,
                 "the GPUs to build for are not known, so the list is the data-centre targets: " +
                     join(rocm.architectures, " "),
                 "Set PYTORCH_ROCM_ARCH (or CMAKE_HIP_ARCHITECTURES), or IBDETECT_TARGET.");
}

Strings hip_architectures_to_try(const Toolkit& toolkit, const Facts& facts) {
  Backend rocm = toolkit.backend;
  Judgement judgement;
  judge_rocm(toolkit, facts, rocm, judgement);
  const bool is_off = std::ranges::any_of(
      judgement.notes, [](const Note& note) { return note.effect() == Effect::stops_backend; });
  return is_off ? Strings() : rocm.architectures;
}

std::optional<Obstacle> explain_rocm_lack(Feature missing, const std::string& project,
                                          const Toolkit& toolkit) {
  if (missing == feature::rocprofiler) {
    return Obstacle{project + "'s profiler needs rocprofiler-sdk and rocm-core, of ROCm 7 or later",
                    "Install them, or do without the profiler."};
  }
  if (missing == feature::hip_language) {
    return Obstacle{"CMake would not find the package hip-lang in " + toolkit.backend.root,
                    "Install HIP's development files. Where they are not in lib/cmake, use CMake "
                    "3.27 or later."};
  }
  return std::nullopt;
}

}  // namespace ibdetect
