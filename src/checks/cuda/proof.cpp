#include "checks/cuda/proof.h"

#include "checks/cuda/choices.h"
#include "support/path.h"

namespace ibdetect {
namespace {

using Result = KernelProof::Result;

std::string gencode_for(const std::string& entry) {
  const std::string name = entry.substr(0, entry.find('-'));
  const char* code = entry.ends_with("-virtual") ? ",code=compute_" : ",code=sm_";
  return "--generate-code=arch=compute_" + name + code + name;
}

}  // namespace

KernelProver::KernelProver(Survey& survey, Strings nvcc, const Toolkit& toolkit,
                           const Layout& layout)
    : survey_(survey),
      host_(survey.host),
      nvcc_(std::move(nvcc)),
      kernel_(survey, toolkit, layout),
      config_header_(dir_holding(host_, layout.include_dirs, "crt/host_config.h") +
                     "/crt/host_config.h") {
  const Strings flags = cuda_flags(host_, survey.settings);
  if (!flags.empty()) nvcc_.emplace_back("-forward-unknown-to-host-compiler");  // as CMake does
  nvcc_.append_range(flags);

  const EnabledCuda enabled = enabled_cuda(host_, survey.settings);
  is_enabled_ = !enabled.compiler.empty();
  named_ = is_enabled_ ? enabled.host_compiler : named_host_compiler(host_, survey.settings);
  named_ = or_else(host_.find_program(named_), named_);
  is_settled_ = is_enabled_ || !named_.empty() || nvcc_host_compiler(host_, nvcc_) != "gcc";
}

Strings KernelProver::nvcc_with(const std::string& host_compiler) const {
  Strings words = nvcc_;
  if (!host_compiler.empty()) words.push_back("-ccbin=" + host_compiler);
  return words;
}

/// nvcc refuses here any architecture that it does not know.
Command KernelProver::steps_with(const std::string& host_compiler) const {
  Command steps{.key = "cuda-steps " + or_else(host_compiler, "default"),
                .argv = nvcc_with(host_compiler),
                .env = {"CCACHE_DISABLE=1"},
                .scratch = true};
  for (const std::string& entry : kernel_.architectures.chosen)
    steps.argv.push_back(gencode_for(entry));
  steps.argv.append_range(Strings{"--dryrun", "none.cu", "-o", "<scratch>/output"});
  return steps;
}

Trial KernelProver::trial_with(const std::string& host_compiler,
                               std::span<const std::string> architectures,
                               KernelProof& proof) const {
  Command compile = steps_with(host_compiler);
  compile.key = "cuda-trial " + or_else(host_compiler, "default");
  compile.argv = nvcc_with(host_compiler);
  for (const std::string& entry : architectures) compile.argv.push_back(gencode_for(entry));
  compile.argv.append_range(Strings{"-x", "cu"});
  Trial trial = kernel_.trial(compile, split(host_compiler, ""), proof);
  trial.dry_runs.push_back(steps_with(host_compiler));
  // nvcc's own -MD writes nothing after an error, so each pass of the host compiler is asked.
  trial.tracing = {"-Xcompiler", "-Xpreprocessor,-v,-MD", "--keep", "--keep-dir", "<scratch>"};
  return trial;
}

/// The first architecture goes all the way to the link. Beside it, the others get only device code.
std::vector<Trial> KernelProver::start_trials(const std::string& host_compiler,
                                              KernelProof& proof) const {
  const std::span<const std::string> all = kernel_.architectures.compiled;
  std::vector<Trial> trials = {trial_with(host_compiler, all.first(all.empty() ? 0 : 1), proof)};
  if (all.size() > 1) {
    Command& others = trials.emplace_back(trial_with(host_compiler, all.subspan(1), proof)).command;
    others.key += " for other architectures";
    std::ranges::replace(others.argv, std::string("-c"), std::string("-fatbin"));
    others.then.clear();
  }
  for (const Trial& trial : trials) survey_.trials.start(trial);
  host_.start(steps_with(host_compiler));
  return trials;
}

/// nvcc's last step is the link, for which it calls the host compiler's C++ driver.
std::string KernelProver::nvccs_own_choice() const {
  const std::string& steps = host_.run(steps_with("")).err;
  const std::size_t last = steps.rfind("#$ ");
  const Strings words = last == std::string::npos ? Strings() : split_words(steps.substr(last + 3));
  return words.empty() ? "" : host_.find_program(words[0]);
}

std::string KernelProver::first_choice() const {
  if (!named_.empty()) return named_;
  const std::string earlier =
      host_.find_program(survey_.settings.cmake.first(remembered::host_compiler));
  return is_settled_ || earlier.empty() ? nvccs_own_choice() : earlier;
}

void KernelProver::start() {
  if (kernel_.project.command.empty()) return;
  KernelProof unused;
  start_trials(first_choice(), unused);
}

/// With a host compiler that is too old, nvcc only warns, and goes on without the standard.
void KernelProver::insist_on_cxx20(KernelProof& proof) const {
  Command steps = steps_with(proof.host_compiler);
  steps.key += " for C++20";
  steps.argv.emplace_back("-std=c++20");
  const std::string refusal = "-std=c++20 flag is not supported with the configured host compiler";
  if (!host_.run(steps).err.contains(refusal)) return;
  proof.result = Result::failed;
  proof.cause = "the project needs C++20, and the " + refusal;
}

KernelProof KernelProver::attempt(const std::string& host_compiler) const {
  KernelProof proof{.host_compiler = host_compiler};
  if (kernel_.project.command.empty()) {
    // This says whether the host is a snapshot.
    kernel_.read(host_.run(steps_with(host_compiler)), {}, proof);
    return proof;
  }
  const std::vector<Trial> trials = start_trials(host_compiler, proof);
  const Strings folders = {parent_of(config_header_), parent_of(host_compiler)};
  const Process& steps = host_.run(steps_with(host_compiler));
  kernel_.read(steps.succeeded() ? survey_.trials.run(trials[0]) : steps, folders, proof);
  if (proof.result == Result::built && trials.size() > 1) {
    const Process& others = survey_.trials.run(trials[1]);
    if (others.ending != Ending::unrecorded) kernel_.read(others, folders, proof);
  }
  if (proof.result == Result::built && survey_.settings.habits.needs_cuda_cxx20)
    insist_on_cxx20(proof);
  return proof;
}

/// Where none works, the failure to explain is that of a compiler which nvcc at least accepts.
KernelProof KernelProver::search_on_from(KernelProof first) const {
  Strings tried = {host_.real_path(first.host_compiler)};
  Strings paths = {nvccs_own_choice()};
  for (const HostCompiler& other : installed_host_compilers(host_, kernel_.project))
    paths.push_back(other.path);
  for (const std::string& path : paths) {
    if (path.empty() || std::ranges::contains(tried, host_.real_path(path))) continue;
    tried.push_back(host_.real_path(path));
    KernelProof next = attempt(path);
    if (next.result == Result::built || next.result == Result::unfinished) return next;
    if (first.result == Result::host_too_new && next.result == Result::failed)
      first = std::move(next);
  }
  return first;
}

/// The first snapshots hold the host compiler's release in place of a trial.
KernelProof KernelProver::judge_by_release() const {
  KernelProof proof{.result = Result::not_recorded};
  Strings command = find_command(host_, nvcc_host_compiler(host_, nvcc_with(named_)));
  if (command.empty()) return proof;
  command.emplace_back("-v");
  const HostCompiler found =
      read_host_compiler(command[0], host_.run({"cuda-host-compiler", command}).err);
  if (found.major == 0) return proof;
  proof.host_compiler = found.path;
  const int limit = newest_allowed(host_, config_header_, found.is_clang);
  const std::string flags =
      join(nvcc_, " ") + host_.env("NVCC_PREPEND_FLAGS") + host_.env("NVCC_APPEND_FLAGS");
  if (limit == 0 || found.major <= limit || flags.contains("-allow-unsupported-compiler"))
    return proof;
  proof.result = Result::host_too_new;
  proof.cause = "it is release " + std::to_string(found.major) + ", and nvcc takes up to " +
                std::to_string(limit);
  return proof;
}

void KernelProver::name_a_way_out(KernelProof& proof) const {
  proof.newest_gcc = newest_allowed(host_, config_header_, false);
  if (!is_settled_) return;  // the others have been tried
  for (const HostCompiler& other : installed_host_compilers(host_, kernel_.project)) {
    if (other.major > newest_allowed(host_, config_header_, other.is_clang)) continue;
    proof.older_host_compiler = other.path;
    return;
  }
}

KernelProof KernelProver::prove() {
  KernelProof proof = attempt(first_choice());
  if (proof.result == Result::not_recorded) {
    proof = judge_by_release();
  } else if (kernel_.lacks_a_compiler({nvcc_[0], named_}, proof)) {
    return proof;
  } else if (!is_settled_ && proof.result != Result::built && proof.result != Result::unfinished) {
    proof = search_on_from(std::move(proof));
  }
  if (proof.result == Result::host_too_new) name_a_way_out(proof);
  proof.is_users_choice = is_settled_ && !is_enabled_;
  return proof;
}

}  // namespace ibdetect
