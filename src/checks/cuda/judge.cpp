#include "checks/cuda/cuda.h"
#include "support/path.h"

namespace ibdetect {
namespace {

/// 12.4 is 1204.
int cuda_release(const std::string& version) {
  return std::min(leading_int(version).value_or(0), 999) * 100 +
         std::min(leading_int(after(version, ".")).value_or(0), 99);
}

/// What nvcc says it can build, else what its release is known to, in rising order.
Strings supported_architectures(const Toolkit& toolkit) {
  if (!toolkit.compiler_architectures.empty()) return toolkit.compiler_architectures;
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
      supported.append_range(split(span.architectures, " "));
  }
  sort_naturally(supported);
  return supported;
}

Strings major_architectures(const Strings& supported) {
  Strings majors = {supported.front()};
  for (const std::string& architecture : supported) {
    if (architecture.ends_with('0')) add_once(majors, architecture);
  }
  return majors;
}

/// The entries of a list in CMake's spelling (80-real;90) or PyTorch's (8.0 9.0+PTX, Ampere).
Strings list_entries(const std::string& list) {
  constexpr std::array<std::array<const char*, 2>, 13> names = {{{"maxwell+tegra", "53"},
                                                                 {"maxwell", "50 52"},
                                                                 {"pascal", "60 61"},
                                                                 {"volta+tegra", "72"},
                                                                 {"volta", "70"},
                                                                 {"turing", "75"},
                                                                 {"ampere+tegra", "87"},
                                                                 {"ampere", "80 86"},
                                                                 {"ada", "89"},
                                                                 {"hopper", "90"},
                                                                 {"blackwell+tegra", "101"},
                                                                 {"blackwell", "100 120"},
                                                                 {"common", "all-major"}}};
  Strings entries;
  for (const std::string& word : split(lower(list), ";, \t\r\n")) {
    // PyTorch's 8.6(8.0) is code for 8.6, compiled from the PTX of 8.0.
    std::string entry =
        replace_all(replace_all(word.substr(0, word.find('(')), ".", ""), "+ptx", "");
    for (const auto& [name, numbers] : names) {
      if (entry == name) entry = numbers;
    }
    entries.append_range(split(entry, " "));
  }
  return entries;
}

Strings from_user_list(const std::string& list, const Strings& supported, Judgement& judgement) {
  Strings chosen;
  Strings refused;
  for (const std::string& entry : list_entries(list)) {
    if (entry == "native" || entry == "auto" || parse_switch(entry) == false) continue;
    if (entry == "all") return supported;
    if (entry == "all-major") return major_architectures(supported);
    const auto number = leading_int(entry);
    const bool well_formed =
        number && entry.find_first_not_of("0123456789-aefilrtuv") == std::string::npos;
    if (well_formed) add_once(chosen, entry);
    if (!well_formed || !std::ranges::contains(supported, std::to_string(*number)))
      refused.push_back(entry);
  }
  if (!refused.empty()) {
    judgement.note(
        Severity::warning, code::architecture_unsupported,
        "your architecture list has " + name_some(refused) + ", which this nvcc does not list",
        "Choose from: " + join(supported, " "));
  }
  return chosen;
}

/// A GPU runs what was built for an older one, through PTX, and never what was built for a newer.
Strings from_gpus(const Strings& seen, const Strings& supported, const std::string& version,
                  Judgement& judgement) {
  Strings chosen;
  for (const std::string& gpu : seen) {
    const auto above = std::ranges::upper_bound(supported, gpu, natural_less);
    if (above == supported.begin()) continue;
    const std::string& nearest = *(above - 1);
    add_once(chosen, nearest);
    if (nearest == gpu) continue;
    judgement.note(Severity::warning, code::gpu_too_new,
                   "a GPU of architecture " + gpu + " is newer than CUDA " + version +
                       "; it will run the PTX for " + nearest,
                   "Upgrade the CUDA toolkit for native code.");
  }
  return chosen;
}

/// An old display card beside newer GPUs stops nothing, and neither does a GPU that the user's own
/// list passes over.
void check_dropped_gpus(const Machine& machine, const std::string& oldest, bool has_user_list,
                        const std::string& version, Judgement& judgement) {
  const auto runs = [&](const std::string& gpu) { return !natural_less(gpu, oldest); };
  Strings dropped;
  for (const std::string& gpu : machine.get<Gpus>().nvidia.architectures()) {
    if (!gpu.empty() && !runs(gpu)) add_once(dropped, gpu);
  }
  if (dropped.empty()) return;
  const bool stops = !has_user_list && machine.get<Gpus>().nvidia.none_runs(runs);
  judgement.note(Severity::warning, stops ? code::gpu_too_old : code::gpu_left_out,
                 "CUDA " + version + " can no longer build for " + machine.title() +
                     "'s GPU of architecture " + join(dropped, " or "),
                 "Use an older CUDA toolkit for that GPU.");
}

void check_driver(const Machine& machine, const std::string& version, Judgement& judgement) {
  const GpuFacts& nvidia = machine.get<Gpus>().nvidia;
  if (!nvidia.stub_driver.empty()) {
    judgement.note(Severity::warning, code::cuda_stub_on_path,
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
        Severity::warning, code::gpu_driver_old,
        machine.title() + "'s driver " + nvidia.driver_version + " is too old for CUDA " + version,
        fix + ", or use an older toolkit.");
  } else if (!driver && !machine.label.empty() && nvidia.complete) {
    judgement.note(Severity::warning, code::gpu_driver_missing,
                   machine.label + " has no NVIDIA driver, so CUDA code will not run there",
                   fix + " there, or build without CUDA.");
  }
}

}  // namespace

void judge_cuda(const Toolkit& toolkit, const Facts& facts, Backend& cuda, Judgement& judgement) {
  const Strings seen = collect_gpus(facts, &Gpus::nvidia, cuda, judgement);
  for (const Machine& machine : facts.machines) check_driver(machine, cuda.version, judgement);
  if (!cuda.found) return;

  const Strings supported = supported_architectures(toolkit);
  const Strings for_gpus = from_gpus(seen, supported, cuda.version, judgement);
  cuda.architectures = from_user_list(toolkit.user_architectures, supported, judgement);
  const bool has_user_list = !cuda.architectures.empty();
  for (const Machine& machine : facts.machines)
    check_dropped_gpus(machine, supported.front(), has_user_list, cuda.version, judgement);
  if (!has_user_list) {
    check_vendor(facts, Check::cuda, &Gpus::nvidia, &Gpus::amd, "CUDAARCHS", judgement);
    cuda.architectures = for_gpus.empty() ? major_architectures(supported) : for_gpus;
  }
  if (!has_user_list && seen.empty()) {
    judgement.note(
        Severity::warning, code::architectures_assumed,
        "the GPUs to build for are not known, so the list is every major architecture: " +
            join(cuda.architectures, " "),
        "Set CUDAARCHS (or CMAKE_CUDA_ARCHITECTURES), or IBDETECT_TARGET.");
  }
  if (toolkit.host_compiler_limit > 0 &&
      toolkit.host_compiler_major > toolkit.host_compiler_limit) {
    const std::string limit = std::to_string(toolkit.host_compiler_limit);
    judgement.note(Severity::warning, code::host_compiler_too_new,
                   toolkit.host_compiler + " " + std::to_string(toolkit.host_compiler_major) +
                       " is too new for CUDA " + cuda.version + ", which takes up to " + limit,
                   "export CUDAHOSTCXX=" +
                       std::string(toolkit.host_compiler == "gcc" ? "g++-" : "clang++-") + limit);
  }
}

std::optional<Obstacle> explain_cuda_lack(Feature missing, const std::string& project,
                                          const Toolkit& toolkit) {
  if (missing == feature::matching_nvcc) {
    return Obstacle{project + " refuses an nvcc of another release than its headers, which are " +
                        toolkit.backend.version,
                    "Install nvcc and the CUDA runtime of one release."};
  }
  if (missing == feature::lib64_stubs) {
    const std::string root = parent_of(toolkit.backend.parts.at("cudart").include_dir);
    return Obstacle{project + " links " + root + "/lib64/stubs/libcuda.so, which is not there",
                    "Install the driver's stub. If it is in lib/stubs, as in conda: ln -s lib " +
                        shell_word(root + "/lib64")};
  }
  return std::nullopt;
}

}  // namespace ibdetect
