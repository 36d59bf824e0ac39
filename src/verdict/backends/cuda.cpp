#include "verdict/judgement.h"

namespace ibdetect {
namespace {

/// 12.4 is 1204.
int cuda_release(const std::string& version) {
  return std::min(leading_int(version).value_or(0), 999) * 100 +
         std::min(leading_int(after(version, ".")).value_or(0), 99);
}

/// What nvcc says it can build, else what its release is known to, in rising order.
Strings supported_architectures(const Toolkit& toolkit) {
  if (!toolkit.nvcc_architectures.empty()) return toolkit.nvcc_architectures;
  struct Span {
    const char* architectures;
    int first;
    int dropped;
  };
  constexpr int never = 100000;
  constexpr std::array<Span, 9> spans = {{{"50 52 60 61 70", 1, 1300},
                                          {"75", 0, never},
                                          {"80", 1100, never},
                                          {"86", 1101, never},
                                          {"87 89 90", 1108, never},
                                          {"100 120", 1208, never},
                                          {"101", 1208, 1300},
                                          {"103 121", 1209, never},
                                          {"88 110", 1300, never}}};
  const int release = cuda_release(toolkit.backend.version);
  Strings supported;
  for (const Span& span : spans) {
    if (release >= span.first && release < span.dropped)
      append(supported, split(span.architectures, " "));
  }
  std::sort(supported.begin(), supported.end(), natural_less);
  return supported;
}

Strings major_architectures(const Strings& supported) {
  Strings majors = {supported.front()};
  for (const std::string& architecture : supported) {
    if (ends_with(architecture, "0")) add_once(majors, architecture);
  }
  return majors;
}

/// Reads CMake's spelling (80-real;90) and PyTorch's (8.0 9.0+PTX).
Strings from_user_list(const std::string& list, const Strings& supported, Judgement& judgement) {
  Strings chosen;
  Strings doubtful;
  for (const std::string& entry : split(lower(list), ";, \t\r\n")) {
    if (entry == "native" || entry == "off") continue;
    if (entry == "all") return supported;
    if (entry == "all-major") return major_architectures(supported);
    const std::string architecture = replace_all(replace_all(entry, ".", ""), "+ptx", "");
    const auto number = leading_int(architecture);
    const bool well_formed =
        number && architecture.find_first_not_of("0123456789-aefilrtuv") == std::string::npos;
    if (well_formed) add_once(chosen, architecture);
    if (!well_formed || !has(supported, std::to_string(*number))) doubtful.push_back(entry);
  }
  if (!doubtful.empty()) {
    judgement.note(
        Severity::warning, Code::architecture_unsupported,
        "your architecture list has " + name_some(doubtful) + ", which this nvcc does not list",
        "Choose from: " + join(supported, " "));
  }
  return chosen;
}

Strings from_gpus(const Strings& seen, const Strings& supported, const std::string& version,
                  Judgement& judgement) {
  Strings chosen;
  for (const std::string& gpu : seen) {
    // A GPU runs what was built for an older one, through PTX.
    const auto above = std::upper_bound(supported.begin(), supported.end(), gpu, natural_less);
    if (above == supported.begin()) {
      judgement.note(Severity::warning, Code::gpu_too_old,
                     "CUDA " + version + " can no longer build for a GPU of architecture " + gpu,
                     "Use an older CUDA toolkit for that GPU.");
      continue;
    }
    const std::string& nearest = *(above - 1);
    add_once(chosen, nearest);
    if (nearest == gpu) continue;
    judgement.note(Severity::warning, Code::gpu_too_new,
                   "a GPU of architecture " + gpu + " is newer than CUDA " + version +
                       "; it will run the PTX for " + nearest,
                   "Upgrade the CUDA toolkit for native code.");
  }
  return chosen;
}

void check_driver(const Machine& machine, const std::string& version, Judgement& judgement) {
  const GpuFacts& nvidia = machine.nvidia;
  if (!nvidia.stub_driver.empty()) {
    judgement.note(Severity::warning, Code::cuda_stub_on_path,
                   "a stub libcuda in " + nvidia.stub_driver + " is on " + machine.title() +
                       "'s LD_LIBRARY_PATH, and a program that loads it sees no GPU",
                   "Take that folder out of LD_LIBRARY_PATH; it belongs in LIBRARY_PATH only.");
  }
  if (version.empty()) return;
  const int major = cuda_release(version) / 100;
  const int minimum = major >= 13 ? 580 : major == 12 ? 525 : major == 11 ? 450 : 0;
  const auto driver = leading_int(nvidia.driver_version);
  const std::string fix = "Install NVIDIA driver " + std::to_string(minimum) + " or later";
  if (driver && *driver < minimum) {
    judgement.note(
        Severity::warning, Code::gpu_driver_old,
        machine.title() + "'s driver " + nvidia.driver_version + " is too old for CUDA " + version,
        fix + ", or use an older toolkit.");
  } else if (!driver && !machine.label.empty() && nvidia.complete) {
    judgement.note(Severity::warning, Code::gpu_driver_missing,
                   machine.label + " has no NVIDIA driver, so CUDA code will not run there",
                   fix + " there, or build without CUDA.");
  }
}

}  // namespace

void judge_cuda(const Toolkit& toolkit, const Facts& facts, Backend& cuda, Judgement& judgement) {
  const Strings seen = collect_gpus(facts, &Machine::nvidia, cuda, judgement);
  for (const Machine& machine : facts.machines) check_driver(machine, cuda.version, judgement);
  if (!cuda.found) return;

  const Strings supported = supported_architectures(toolkit);
  const Strings for_gpus = from_gpus(seen, supported, cuda.version, judgement);
  cuda.architectures = from_user_list(toolkit.user_architectures, supported, judgement);
  if (cuda.architectures.empty()) cuda.architectures = for_gpus;
  if (cuda.architectures.empty()) {
    cuda.architectures = major_architectures(supported);
    judgement.note(
        Severity::warning, Code::architectures_assumed,
        "the GPUs to build for are not known, so the list is every major architecture: " +
            join(cuda.architectures, " "),
        "Set CUDAARCHS (or CMAKE_CUDA_ARCHITECTURES), or IBDETECT_TARGET.");
  }
  if (toolkit.host_compiler_limit > 0 &&
      toolkit.host_compiler_major > toolkit.host_compiler_limit) {
    const std::string limit = std::to_string(toolkit.host_compiler_limit);
    judgement.note(Severity::warning, Code::host_compiler_too_new,
                   toolkit.host_compiler + " " + std::to_string(toolkit.host_compiler_major) +
                       " is too new for CUDA " + cuda.version + ", which takes up to " + limit,
                   "export CUDAHOSTCXX=" +
                       std::string(toolkit.host_compiler == "gcc" ? "g++-" : "clang++-") + limit);
  }
}

}  // namespace ibdetect
