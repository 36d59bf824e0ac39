#include "checks/fixes.h"
#include "checks/rocm/rocm.h"

namespace ibdetect {
namespace {

void check_kfd(const Machine& machine, bool toolkit_found, Judgement& judgement) {
  const GpuFacts& amd = machine.get<Gpus>().amd;
  if (amd.gpus.empty() && amd.complete && toolkit_found && !machine.label.empty()) {
    judgement.note(Severity::warning, code::gpu_driver_missing,
                   machine.label + " shows no AMD GPU, so HIP code will not run there",
                   "Load the amdgpu driver there, or build without ROCm.");
  }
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
  for (const Machine& machine : facts.machines) check_kfd(machine, rocm.found, judgement);
  if (!rocm.found) return;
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
  if (leading_int(rocm.version).value_or(0) >= 6) rocm.architectures.emplace_back("gfx942");
  judgement.note(Severity::warning, code::architectures_assumed,
                 "the GPUs to build for are not known, so the list is the data-centre targets: " +
                     join(rocm.architectures, " "),
                 "Set PYTORCH_ROCM_ARCH (or CMAKE_HIP_ARCHITECTURES), or IBDETECT_TARGET.");
}

std::optional<Obstacle> explain_rocm_lack(Feature missing, const std::string& /*project*/,
                                          const Toolkit& toolkit) {
  if (missing == feature::hip_language && !toolkit.language_compiler_error.empty()) {
    return Obstacle{"CMake would compile HIP with " + toolkit.language_compiler +
                        ", which says: " + toolkit.language_compiler_error,
                    "Set HIPCXX to ROCm's own clang++, and HIPFLAGS to the options that it needs."};
  }
  if (missing == feature::hip_language) {
    return Obstacle{"the CMake on PATH does not look for HIP's language package where " +
                        toolkit.backend.root + " has it",
                    "Use CMake 3.27 or later."};
  }
  return std::nullopt;
}

}  // namespace ibdetect
