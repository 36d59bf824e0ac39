#include "verdict/backends/gpus.h"
#include "verdict/fixes.h"

namespace ibdetect {
namespace {

void check_kfd(const Machine& machine, bool toolkit_found, Judgement& judgement) {
  const GpuFacts& amd = machine.amd;
  if (amd.gpus.empty() && amd.complete && toolkit_found && !machine.label.empty()) {
    judgement.note(Severity::warning, Code::gpu_driver_missing,
                   machine.label + " shows no AMD GPU, so HIP code will not run there",
                   "Load the amdgpu driver there, or build without ROCm.");
  }
  if (amd.kfd_access != Outcome::absent && amd.kfd_access != Outcome::denied) return;
  const bool absent = amd.kfd_access == Outcome::absent;
  judgement.note(
      Severity::warning, Code::kfd_access,
      machine.title() + " has an AMD GPU, but /dev/kfd " +
          (absent ? "is missing" : "is closed to this user"),
      absent || in_container(machine.platform)
          ? "Start the container with --device=/dev/kfd --device=/dev/dri --group-add video"
          : "sudo usermod -aG render,video \"$USER\"  # then log in again");
}

/// A target may carry features, as in gfx90a:xnack+. A compiler that gave no list is trusted.
bool hip_can_build(const Toolkit& toolkit, const std::string& target) {
  const Strings& known = toolkit.compiler_architectures;
  return known.empty() || has(known, target.substr(0, target.find(':')));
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
  const bool stops = any_passes(
      facts.machines, [&](const Machine& machine) { return machine.amd.none_runs(runs); });
  note_unbuildable(stops ? Code::architecture_unsupported : Code::gpu_left_out,
                   "a GPU of architecture " + join(left, " or "), rocm, judgement);
  return stops ? seen : kept;
}

}  // namespace

void judge_rocm(const Toolkit& toolkit, const Facts& facts, Backend& rocm, Judgement& judgement) {
  const Strings seen = collect_gpus(facts, &Machine::amd, rocm, judgement);
  for (const Machine& machine : facts.machines) check_kfd(machine, rocm.found, judgement);
  if (!rocm.found) return;
  for (const std::string& entry : split(toolkit.user_architectures, ";, \t\r\n")) {
    if (!starts_with(entry, "gfx")) continue;
    add_once(rocm.architectures, entry);
    if (!hip_can_build(toolkit, entry))
      note_unbuildable(Code::architecture_unsupported, entry + " of your list", rocm, judgement);
  }
  if (!rocm.architectures.empty()) return;
  check_vendor(facts, Check::rocm, &Machine::amd, &Machine::nvidia, "PYTORCH_ROCM_ARCH", judgement);
  rocm.architectures = buildable_gpus(toolkit, facts, seen, rocm, judgement);
  if (!rocm.architectures.empty()) return;
  rocm.architectures = {"gfx906", "gfx908", "gfx90a"};
  if (leading_int(rocm.version).value_or(0) >= 6) rocm.architectures.emplace_back("gfx942");
  judgement.note(Severity::warning, Code::architectures_assumed,
                 "the GPUs to build for are not known, so the list is the data-centre targets: " +
                     join(rocm.architectures, " "),
                 "Set PYTORCH_ROCM_ARCH (or CMAKE_HIP_ARCHITECTURES), or IBDETECT_TARGET.");
}

}  // namespace ibdetect
