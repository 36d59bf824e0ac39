#include "checks/rocm/trial.h"

#include "checks/backend/mixed_link.h"
#include "checks/backend/toolkit.h"
#include "checks/fixes.h"
#include "checks/rocm/packages.h"
#include "checks/survey.h"
#include "support/path.h"
#include "toolchain/diagnostics.h"

namespace ibdetect {
namespace {

constexpr const char* hip_kernel = R"(#include <hip/hip_runtime.h>
__global__ void fill(float *values) { values[threadIdx.x] = 1; }
int main() {
  fill<<<1, 1>>>(nullptr);
  return hipDeviceSynchronize();
}
)";

/// clang compiles the kernel, with all of HIP's headers, once for each architecture.
constexpr int hip_patience = 6;

constexpr const char* hip_compiler_fix =
    "Set HIPCXX to ROCm's own clang++, and HIPFLAGS to the options that it needs. "
    "`HIPCC_VERBOSE=1 hipcc -c FILE.hip` shows both.";

/// CMake does not take hipcc, and calls this clang++ itself.
std::string toolkits_hip_clang(Host& host, const std::string& root) {
  Strings dirs = host.path_list("HIP_CLANG_PATH");
  dirs.append_range(Strings{root + "/lib/llvm/bin", root + "/llvm/bin"});
  std::string dir = dir_holding(host, dirs, "clang++");
  const std::string hipconfig = host.find_program(root + "/bin/hipconfig");
  if (dir.empty() && !hipconfig.empty()) {
    const Command ask{"hipconfig " + hipconfig, {hipconfig, "--hipclangpath"}};
    dir = trim(host.run(ask).out);
  }
  return join_path(or_else(dir, root + "/lib/llvm/bin"), "clang++");
}

/// CMake reads HIPFLAGS once, when it first enables the language.
Strings users_hip_flags(Host& host, const Settings& settings) {
  std::string text = settings.cmake.first("CMAKE_HIP_FLAGS");
  if (text.empty() && enabled_hip_value(host, settings, "CMAKE_HIP_COMPILER").empty())
    text = or_else(host.env("CMAKE_HIP_FLAGS"), lasting_variable(host, settings, "HIPFLAGS"));
  Strings flags = split_words(text);
  const std::string target = settings.cmake.first("CMAKE_HIP_COMPILER_TARGET");
  if (!target.empty()) flags.push_back("--target=" + target);
  if (!settings.sysroot.empty()) flags.push_back("--sysroot=" + settings.sysroot);
  return flags;
}

Strings targets_known_to(Host& host, const std::string& clang) {
  const Process& run =
      host.run({"hip-clang " + clang,
                {clang, "--target=amdgcn-amd-amdhsa", "-nogpulib", "--print-supported-cpus"}});
  Strings targets;
  for (const std::string& word : split(run.out + run.err, " \t\r\n")) {
    if (word.starts_with("gfx")) add_once(targets, word);
  }
  return targets;
}

class HipTrials {
 public:
  HipTrials(Survey& survey, Toolkit& toolkit)
      : survey_(survey),
        toolkit_(toolkit),
        runtime_(toolkit.backend.parts.at("hip")),
        linker_(find_cxx_compiler(survey.host, survey.settings, survey.facts.compiler)),
        question_(survey.facts_for_the_build()) {}

  void start(const Strings& compiler) {
    const auto trial = make(compiler);
    if (trial && builds_kernel()) survey_.trials.start(*trial);
  }

  /// Why the compiler cannot build the kernel. Nothing if it can, or if a snapshot does not say.
  std::optional<Obstacle> obstacle_for(const Strings& compiler, const char* fix) {
    auto trial = make(compiler);
    if (trial && forget_targets_without_libraries(attempt(*trial))) trial = make(compiler);
    if (!trial) return std::nullopt;
    const Process& run = attempt(*trial);
    // The first snapshots hold only a run of the preprocessor.
    const std::string cause =
        explain(run.ending != Ending::unrecorded
                    ? run
                    : survey_.host.run({"hip-trial " + compiler[0], compiler}));
    if (cause.empty()) return std::nullopt;
    return Obstacle{compiler[0] + " cannot build a HIP kernel: " + cause, fix};
  }

  /// Under ROCM_PATH, clang looks only in amdgcn/bitcode. Wheels and Debian keep them elsewhere.
  std::string hidden_device_libraries(const Strings& compiler) {
    const auto trial = make(compiler);
    if (!trial || survey_.host.is_dir(toolkit_.backend.root + "/amdgcn/bitcode")) return {};
    for (const std::string& word : split_words(survey_.host.run(trial->dry_runs[0]).err)) {
      if (word.ends_with("/ocml.bc")) return parent_of(word);
    }
    return {};
  }

 private:
  [[nodiscard]] bool builds_kernel() const { return survey_.settings.purpose != Purpose::run; }

  /// Short of a build, the driver's dry run still refuses a bad installation or architecture.
  const Process& attempt(const Trial& trial) {
    if (builds_kernel()) {
      const Process& run = survey_.trials.run(trial);
      if (run.ending != Ending::unrecorded) return run;
    }
    return survey_.host.run(trial.dry_runs[0]);
  }

  /// There is none for a toolkit that the GPUs or their driver rule out.
  [[nodiscard]] std::optional<Trial> make(const Strings& compiler) const {
    const Strings architectures = hip_architectures_to_try(toolkit_, question_);
    if (architectures.empty()) return std::nullopt;
    const std::string subject = compiler[0] + " for " + join(architectures, " ");
    Command build{"hip-build " + subject, compiler, {}, true, hip_kernel};
    for (const std::string& target : architectures)
      build.argv.push_back("--offload-arch=" + target);
    if (runtime_.include_dir != "/usr/include")
      build.argv.append_range(Strings{"-isystem", runtime_.include_dir});
    // The last two keep the object fit for a linker that is not clang's.
    build.argv.append_range(Strings{"-fPIC", "-fno-gpu-rdc", "-fno-lto", "-x", "hip", "-c",
                                    "<scratch>/source", "-o", "<scratch>/kernel.o"});
    Command steps = build;
    steps.key = "hip-steps " + subject;
    steps.argv.append_range(Strings{"-###", "-fuse-cuid=none"});  // that id differs in each run

    build.patience = hip_patience;
    build.then = {linker_.command.empty() ? Strings{linker_.asked} : linker_.command};
    build.then[0].append_range(Strings{"<scratch>/kernel.o", runtime_.library, "-Xlinker",
                                       "-rpath-link", "-Xlinker", parent_of(runtime_.library), "-o",
                                       "<scratch>/output"});
    if (compiler[0] != toolkit_.backend.compiler && builds_kernel() && !linker_.command.empty()) {
      survey_.facts.edit<HipFacts>().dirs_to_exclude =
          add_host_dirs(survey_.host, as_host_compiler(compiler), linker_, build.then[0]);
    }
    Trial trial = as_trial(linker_, build);
    trial.dry_runs.insert(trial.dry_runs.begin(), steps);
    const auto for_linker = std::ranges::find(trial.tracing, "-Xlinker");
    trial.last_step_tracing.assign(for_linker, trial.tracing.end());
    trial.tracing.erase(for_linker, trial.tracing.end());
    return trial;
  }

  /// A clang can know a target for which this ROCm has no device library. Says whether it did.
  bool forget_targets_without_libraries(const Process& run) {
    return std::erase_if(toolkit_.compiler_architectures, [&](const std::string& target) {
             return run.err.contains("ROCm device library for " + target + ";");
           }) > 0;
  }

  [[nodiscard]] std::string explain(const Process& run) const {
    if (run.succeeded() || run.ending == Ending::unrecorded) return {};
    if (run.ending == Ending::timed_out)
      return "it " + timeout_text(survey_.settings.seconds() * hip_patience) +
             "; raise IBDETECT_TIMEOUT";
    const Diagnostics said(run, {runtime_.include_dir, parent_of(runtime_.library)});
    return said.cause();
  }

  Survey& survey_;
  Toolkit& toolkit_;
  const Part runtime_;
  const Compiler linker_;
  const Facts question_;
};

}  // namespace

std::string lasting_variable(Host& host, const Settings& settings, const std::string& name) {
  return or_else(later_variable(host, name), settings.cmake.first(remembered_hip_prefix + name));
}

std::string enabled_hip_value(Host& host, const Settings& settings, const std::string& variable) {
  return enabled_language_value(host, settings, "HIP", variable);
}

Strings named_hip_compiler(Host& host, const Settings& settings) {
  Strings command = split(enabled_hip_value(host, settings, "CMAKE_HIP_COMPILER"), "");
  if (!command.empty()) {
    command.append_range(split_words(settings.cmake.first("CMAKE_HIP_COMPILER_ARG1")));
    return command;
  }
  command = settings.cmake.list("CMAKE_HIP_COMPILER");
  if (!command.empty()) {
    command[0] = or_else(host.find_program(command[0]), command[0]);
    return command;
  }
  const std::string name = or_else(later_variable(host, "CMAKE_HIP_COMPILER"),
                                   lasting_variable(host, settings, "HIPCXX"));
  if (name.empty()) return {};
  command = find_command(host, name);
  return command.empty() ? Strings{name} : command;
}

void try_hip(Survey& survey, Toolkit& toolkit) {
  Host& host = survey.host;
  Strings clang = named_hip_compiler(host, survey.settings);
  if (clang.empty()) clang = {toolkits_hip_clang(host, toolkit.backend.root)};
  auto& hip = survey.facts.edit<HipFacts>();
  // A switch cannot carry the arguments, so such a compiler is left to the user's own setting.
  if (clang.size() == 1 && host.is_file(clang[0])) toolkit.language_compiler = clang[0];
  hip.plain_clang_dir =
      parent_of(name_of(clang[0]) == "clang++" ? clang[0] : host.real_path(clang[0]));
  HipPackages packages(survey, toolkit, clang[0]);
  toolkit.compiler_architectures = targets_known_to(host, clang[0]);
  clang.append_range(users_hip_flags(host, survey.settings));

  HipTrials trials(survey, toolkit);
  const Strings hipcc = {toolkit.backend.compiler};
  const GpuHabits& habits = survey.settings.habits;
  if (habits.calls_hipcc) trials.start(hipcc);
  const bool is_hipcc = name_of(clang[0]).contains("hipcc");
  if (!is_hipcc) trials.start(clang);
  packages.allow_old_policies();  // while the kernel is compiled
  auto obstacle = is_hipcc
                      ? Obstacle{"CMake refuses hipcc as the compiler for HIP", hip_compiler_fix}
                      : trials.obstacle_for(clang, hip_compiler_fix);
  if (!obstacle) obstacle = packages.load();
  if (obstacle) {
    toolkit.settle(feature::hip_language, obstacle);
  } else if (habits.loads_rocm_libraries) {
    hip.hidden_device_libraries = trials.hidden_device_libraries(clang);
    toolkit.settle(feature::whole_packages, packages.load_libraries(toolkit));
  }
  if (habits.calls_hipcc) {
    toolkit.settle(feature::working_hipcc,
                   trials.obstacle_for(hipcc, "Repair that ROCm, or set ROCM_PATH to another."));
  }

  const Settings& settings = survey.settings;
  hip.to_remember["ROOT"] = toolkit.backend.root;
  hip.to_remember["POLICY"] = hip.policy_version;
  for (const char* name : {"HIPCXX", "HIPFLAGS", "HIP_PLATFORM", "PYTORCH_ROCM_ARCH"})
    hip.to_remember[name] = lasting_variable(host, settings, name);
  if (enabled_hip_value(host, settings, "CMAKE_HIP_COMPILER").empty()) return;
  const Strings wished = find_command(host, host.env("HIPCXX"));
  if (!wished.empty() && host.real_path(wished[0]) != host.real_path(clang[0]))
    hip.passed_over.emplace_back("HIPCXX");
  const std::string root = host.real_path(host.absolute(host.env("ROCM_PATH")));
  if (!root.empty() && !is_within(host.real_path(toolkit.backend.root), root))
    hip.passed_over.emplace_back("ROCM_PATH");
}

}  // namespace ibdetect
