#include "checks/cuda/choices.h"
#include "checks/cuda/cuda.h"
#include "support/path.h"

namespace ibdetect {
namespace {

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

Strings from_user_list(const std::string& list, const Strings& supported, Judgement& judgement) {
  Strings chosen;
  Strings refused;
  for (const std::string& entry : architecture_entries(list)) {
    if (entry == "native" || entry == "auto" || parse_switch(entry) == false) continue;
    if (entry == "all") return supported;
    if (entry == "all-major") return major_architectures(supported);
    const int number = leading_int(entry).value_or(0);
    const bool well_formed = is_one_architecture(entry);
    if (well_formed) add_once(chosen, entry);
    if (!well_formed || !std::ranges::contains(supported, std::to_string(number)))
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

/// The driver branches that a major release of CUDA needs, by NVIDIA's compatibility rules.
struct DriverNeed {
  int major;
  int oldest;              ///< it runs every minor release
  int oldest_with_compat;  ///< under the newer libcuda of a cuda-compat package
};
constexpr std::array<DriverNeed, 3> driver_needs = {
    {{13, 580, 535}, {12, 525, 470}, {11, 450, 418}}};

/// NVIDIA's forward compatibility does not cover its consumer cards.
bool takes_compat(const GpuFacts& nvidia) {
  return std::ranges::none_of(nvidia.gpus, [](const Gpu& gpu) {
    return gpu.accelerator.name.contains("GeForce") || gpu.accelerator.name.contains("TITAN");
  });
}

/// A list of the user's own may be meant for other machines, so a driver then stops nothing.
void check_driver(const Machine& machine, const std::string& version, bool has_user_list,
                  Judgement& judgement) {
  const GpuFacts& nvidia = machine.get<Gpus>().nvidia;
  if (!nvidia.stub_driver.empty()) {
    judgement.note(Severity::warning, code::cuda_stub_on_path,
                   "a stub libcuda in " + nvidia.stub_driver + " is on " + machine.title() +
                       "'s LD_LIBRARY_PATH, and a program that loads it sees no GPU",
                   "Take that folder out of LD_LIBRARY_PATH; it belongs in LIBRARY_PATH only.");
  }
  if (version.empty()) return;
  const auto row = std::ranges::find_if(driver_needs, [&](const DriverNeed& need) {
    return need.major <= cuda_release(version) / 100;
  });
  const DriverNeed need = row == driver_needs.end() ? DriverNeed{} : *row;
  const auto note = [&](Code kind, const std::string& message, const std::string& fix) {
    if (has_user_list) kind.effect = Effect::warns_builds;
    judgement.note(Severity::warning, kind, message, fix);
  };
  const auto driver = leading_int(nvidia.driver_version);
  const std::string fix = "Install NVIDIA driver " + std::to_string(need.oldest) + " or later";
  if (driver && *driver < need.oldest) {
    const CompatDriver& compat = nvidia.compat;
    const bool bridges = *driver >= need.oldest_with_compat && takes_compat(nvidia) &&
                         leading_int(compat.version) >= need.oldest;
    if (bridges && compat.is_loaded) return;
    note(code::gpu_driver_old,
         machine.title() + "'s driver " + nvidia.driver_version + " is too old for CUDA " + version,
         bridges ? "Put cuda-compat's " + compat.dir + " first on LD_LIBRARY_PATH there."
                 : fix + ", or use an older toolkit.");
  } else if (!driver && !machine.label.empty() && nvidia.complete) {
    note(code::gpu_driver_missing,
         machine.label + " has no NVIDIA driver, so CUDA code will not run there",
         fix + " there, or build without CUDA.");
  }
}

std::string fix_for_host_compiler(const CudaBuild& build) {
  const KernelProof& proof = build.proof;
  const std::string then = build.is_enabled ? "; cmake --fresh" : "";
  if (!proof.older_host_compiler.empty())
    return "export CUDAHOSTCXX=" + shell_word(proof.older_host_compiler) + then;
  if (proof.newest_gcc == 0) return "Install an older gcc, and name it in CUDAHOSTCXX.";
  const std::string release = std::to_string(proof.newest_gcc);
  return "Install gcc " + release + " or older, such as conda-forge's package gxx=" + release +
         ", and name its g++ in CUDAHOSTCXX" + or_else(then, ".");
}

void check_proof(const CudaBuild& build, const std::string& version, Judgement& judgement) {
  using Result = KernelProof::Result;
  const KernelProof& proof = build.proof;
  const bool list_explains_it = std::ranges::any_of(judgement.notes, [](const Note& note) {
    return note.code == code::architecture_unsupported.name;
  });
  if (proof.result == Result::host_too_new) {
    judgement.note(Severity::warning, code::host_compiler_too_new,
                   or_else(proof.host_compiler, "the host compiler") + " is too new for CUDA " +
                       version + ": " + proof.cause,
                   fix_for_host_compiler(build));
  } else if (proof.has_failed() && !list_explains_it) {
    const std::string with = proof.host_compiler.empty() ? "" : " with " + proof.host_compiler;
    judgement.note(
        Severity::warning, code::cuda_trial_failed,
        "CUDA " + version + " cannot build a kernel" + with + ": " + proof.cause,
        proof.result == Result::unfinished
            ? "Try again with more space and memory, or with a higher IBDETECT_TIMEOUT."
        : proof.is_users_choice
            ? "Correct that, or name no host compiler, so that the installed ones are tried."
        : proof.cause.contains("sm_") ? "Set CUDAARCHS to a list without that architecture."
                                      : "Correct that, or use another release of CUDA.");
  }
  if (build.passed_over.empty()) return;
  judgement.note(Severity::warning, code::cuda_choice_fixed,
                 "CMake has enabled CUDA in this build folder and keeps its compilers, so " +
                     join(build.passed_over, " and ") + " cannot be used",
                 "To change them, configure again with cmake --fresh.");
}

}  // namespace

int cuda_release(const std::string& version) {
  return std::min(leading_int(version).value_or(0), 999) * 100 +
         std::min(leading_int(after(version, ".")).value_or(0), 99);
}

void judge_cuda(const Toolkit& toolkit, const Facts& facts, Backend& cuda, Judgement& judgement) {
  const Strings seen = collect_gpus(facts, &Gpus::nvidia, cuda, judgement);
  const bool names_gpus = std::ranges::any_of(
      architecture_entries(toolkit.user_architectures), [](const std::string& entry) {
        return is_one_architecture(entry) || entry.starts_with("all");
      });
  for (const Machine& machine : facts.machines)
    check_driver(machine, cuda.version, names_gpus, judgement);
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
  check_proof(facts.get<CudaBuild>(), cuda.version, judgement);
}

bool is_broad_cuda_list(const Toolkit& toolkit, const std::vector<Note>& notes) {
  return lower(toolkit.user_architectures).contains("all") ||
         std::ranges::any_of(notes, [](const Note& note) {
           return note.check == Check::cuda && note.code == code::architectures_assumed.name;
         });
}

CudaArchitectures cuda_architectures_to_try(const Toolkit& toolkit, const Facts& facts) {
  Backend cuda = toolkit.backend;
  Judgement judgement;
  judge_cuda(toolkit, facts, cuda, judgement);
  for (Note& note : judgement.notes) note.check = Check::cuda;
  const Strings& chosen = cuda.architectures;
  const bool skips_some = chosen.size() > 2 && is_broad_cuda_list(toolkit, judgement.notes);
  return {chosen, skips_some ? Strings{chosen.front(), chosen.back()} : chosen};
}

std::optional<Obstacle> explain_cuda_lack(Feature missing, const std::string& project,
                                          const Toolkit& toolkit) {
  if (missing == feature::matching_nvcc) {
    return Obstacle{project + " refuses an nvcc of another release than its headers, which are " +
                        toolkit.backend.version,
                    "Install nvcc and the CUDA runtime of one release."};
  }
  if (missing == feature::cupti) {
    return Obstacle{project + "'s profiler needs CUPTI, which " + toolkit.backend.root + " lacks",
                    "Install CUPTI there, or do without the profiler."};
  }
  if (missing == feature::compiled_by_nvcc) {
    return Obstacle{project + " needs nvcc, and you named clang as the CUDA compiler",
                    "Unset CUDACXX and CMAKE_CUDA_COMPILER."};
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
