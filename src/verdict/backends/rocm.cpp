#include "verdict/fixes.h"
#include "verdict/judgement.h"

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

}  // namespace

void judge_rocm(const Toolkit& toolkit, const Facts& facts, Backend& rocm, Judgement& judgement) {
  const Strings seen = collect_gpus(facts, &Machine::amd, rocm, judgement);
  for (const Machine& machine : facts.machines) check_kfd(machine, rocm.found, judgement);
  if (!rocm.found) return;
  for (const std::string& entry : split(toolkit.user_architectures, ";, \t\r\n")) {
    if (starts_with(entry, "gfx")) add_once(rocm.architectures, entry);
  }
  if (rocm.architectures.empty()) rocm.architectures = seen;
  if (!rocm.architectures.empty()) return;
  rocm.architectures = {"gfx906", "gfx908", "gfx90a"};
  if (leading_int(rocm.version).value_or(0) >= 6) rocm.architectures.emplace_back("gfx942");
  judgement.note(Severity::warning, Code::architectures_assumed,
                 "the GPUs to build for are not known, so the list is the data-centre targets: " +
                     join(rocm.architectures, " "),
                 "Set PYTORCH_ROCM_ARCH (or CMAKE_HIP_ARCHITECTURES), or IBDETECT_TARGET.");
}

}  // namespace ibdetect
