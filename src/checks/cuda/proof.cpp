#include "checks/cuda/proof.h"

#include "checks/cuda/choices.h"
#include "support/path.h"
#include "toolchain/diagnostics.h"

namespace ibdetect {
namespace {

using Result = KernelProof::Result;

// nvcc compiles the first half, and the project's compiler the second. There, a recent gcc calls
// __cxa_call_terminate, which the libstdc++ of an older host compiler lacks.
constexpr const char* kernel_and_caller = R"(void launch();
#ifdef __CUDACC__
#if @NUMBER@ && CUDART_VERSION / 1000 * 100 + CUDART_VERSION % 1000 / 10 != @NUMBER@
#error this nvcc belongs to another toolkit than CUDA @VERSION@
#endif
__global__ void kernel(float* cell) { *cell = 1; }
void launch() { kernel<<<1, 1>>>(0); }
#elif defined __cpp_exceptions
static void guarded() noexcept { try { launch(); } catch (int) {} }
int main() { guarded(); }
#else
int main() { launch(); }
#endif
)";

/// nvcc takes about thirty times as long over a kernel as cc does over the link test.
constexpr int kernel_patience = 6;

std::string gencode_for(const std::string& entry) {
  const std::string name = entry.substr(0, entry.find('-'));
  const char* code = entry.ends_with("-virtual") ? ",code=compute_" : ",code=sm_";
  return "--generate-code=arch=compute_" + name + code + name;
}

/// The words of crt/host_config.h about a host compiler that is too new; empty if there are none.
std::string refusal_in(std::string_view errors) {
  while (!errors.empty()) {
    const std::string_view words = after(after(next_line(errors), "host_config.h:"), "-- ");
    if (words.starts_with("unsupported GNU version") ||
        words.starts_with("unsupported clang version"))
      return excerpt(words.substr(0, std::min(words.find("! The nvcc"), words.find(" . "))));
  }
  return {};
}

void read_trial(const Process& run, const Strings& folders, KernelProof& proof) {
  if (run.succeeded() || run.ending == Ending::unrecorded) {
    proof.result = run.succeeded() ? Result::built : Result::not_recorded;
    return;
  }
  const Diagnostics said(run, folders);
  const std::string refusal = refusal_in(run.err);
  proof.cause = run.ending == Ending::timed_out ? "it did not finish in time"
                                                : or_else(refusal, said.cause());
  proof.result = run.ending != Ending::exited || said.ran_short() ? Result::unfinished
                 : refusal.empty()                                ? Result::failed
                                                                  : Result::host_too_new;
}

}  // namespace

KernelProver::KernelProver(Survey& survey, Strings nvcc, const Toolkit& toolkit,
                           const Layout& layout)
    : survey_(survey),
      host_(survey.host),
      nvcc_(std::move(nvcc)),
      version_(toolkit.backend.version),
      architectures_(architecture_entries(toolkit.user_architectures)),
      runtime_dir_(or_else(dir_holding(host_, layout.library_dirs, "libcudart_static.a"),
                           parent_of(toolkit.backend.parts.at("cudart").library))),
      config_header_(dir_holding(host_, layout.include_dirs, "crt/host_config.h") +
                     "/crt/host_config.h"),
      project_(find_cxx_compiler(host_, survey.settings, survey.facts.compiler)) {
  std::erase_if(architectures_, [](const auto& entry) { return !is_one_architecture(entry); });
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

/// nvcc refuses here any architecture that it does not know. So the trial needs to compile for only
/// one, where each further one would take a third longer.
Command KernelProver::steps_with(const std::string& host_compiler) const {
  Command steps{.key = "cuda-steps " + or_else(host_compiler, "default"),
                .argv = nvcc_with(host_compiler),
                .env = {"CCACHE_DISABLE=1"},
                .scratch = true};
  for (const std::string& entry : architectures_) steps.argv.push_back(gencode_for(entry));
  steps.argv.append_range(Strings{"--dryrun", "none.cu", "-o", "<scratch>/output"});
  return steps;
}

Trial KernelProver::trial_with(const std::string& host_compiler, KernelProof& proof) const {
  Command command = steps_with(host_compiler);
  command.key = "cuda-trial " + or_else(host_compiler, "default");
  command.patience = kernel_patience;
  command.source = replace_all(
      replace_all(kernel_and_caller, "@NUMBER@", std::to_string(cuda_release(version_))),
      "@VERSION@", version_);
  command.argv = nvcc_with(host_compiler);
  if (!architectures_.empty()) command.argv.push_back(gencode_for(architectures_[0]));
  command.argv.append_range(
      Strings{"-x", "cu", "-c", "<scratch>/source", "-o", "<scratch>/kernel.o"});

  // The link line is the one that CMake writes for a program with both languages.
  Strings link = project_.command;
  link.append_range(Strings{"-w", "-O0", "-x", "c++", "<scratch>/source", "-x", "none",
                            "<scratch>/kernel.o", "-L" + runtime_dir_});
  Trial trial = as_trial(project_, {});
  if (!host_compiler.empty()) {
    const Compiler hosts = as_host_compiler(host_compiler);
    trial.dry_runs.append_range(as_trial(hosts, {}).dry_runs);
    host_.start(dry_run_of(project_));
    const HostLinkDirs own = host_link_dirs(host_, hosts, project_);
    for (const std::string& dir : own.dirs) {
      own.hold_older_runtime ? proof.dirs_to_exclude.push_back(dir) : link.push_back("-L" + dir);
    }
  }
  link.append_range(split("-lcudart_static -lrt -lpthread -ldl -lstdc++ -o <scratch>/output", " "));
  command.then = {link};
  trial.command = command;
  trial.dry_runs.push_back(steps_with(host_compiler));
  // nvcc's own -MD writes nothing after an error, so each pass of the host compiler is asked.
  trial.last_step_tracing = std::exchange(
      trial.tracing, {"-Xcompiler", "-Xpreprocessor,-v,-MD", "--keep", "--keep-dir", "<scratch>"});
  return trial;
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
  if (project_.command.empty()) return;
  KernelProof unused;
  const Trial trial = trial_with(first_choice(), unused);
  survey_.trials.start(trial);
  host_.start(trial.dry_runs.back());
}

KernelProof KernelProver::attempt(const std::string& host_compiler) const {
  KernelProof proof{.host_compiler = host_compiler};
  if (project_.command.empty()) {
    read_trial(host_.run(steps_with(host_compiler)), {}, proof);  // says whether this is a snapshot
    return proof;
  }
  const Trial trial = trial_with(host_compiler, proof);
  survey_.trials.start(trial);
  const Process& steps = host_.run(trial.dry_runs.back());
  read_trial(steps.succeeded() ? survey_.trials.run(trial) : steps,
             {runtime_dir_, parent_of(config_header_), parent_of(host_compiler)}, proof);
  return proof;
}

/// Where none works, the failure to explain is that of a compiler which nvcc at least accepts.
KernelProof KernelProver::search_on_from(KernelProof first) const {
  Strings tried = {host_.real_path(first.host_compiler)};
  Strings paths = {nvccs_own_choice()};
  for (const HostCompiler& other : installed_host_compilers(host_, project_))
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
  for (const HostCompiler& other : installed_host_compilers(host_, project_)) {
    if (other.major > newest_allowed(host_, config_header_, other.is_clang)) continue;
    proof.older_host_compiler = other.path;
    return;
  }
}

std::string KernelProver::missing_compiler() const {
  for (const std::string& name : {nvcc_[0], named_}) {
    if (!name.empty() && host_.find_program(name).empty()) return name;
  }
  return project_.command.empty() ? project_.asked : "";
}

KernelProof KernelProver::prove() {
  KernelProof proof = attempt(first_choice());
  if (proof.result == Result::not_recorded) {
    proof = judge_by_release();
  } else if (const std::string missing = missing_compiler(); !missing.empty()) {
    proof = {.result = Result::failed, .cause = "the compiler '" + missing + "' was not found"};
  } else if (!is_settled_ && proof.result != Result::built && proof.result != Result::unfinished) {
    proof = search_on_from(std::move(proof));
  }
  if (proof.result == Result::host_too_new) name_a_way_out(proof);
  proof.is_users_choice = is_settled_ && !is_enabled_;
  return proof;
}

}  // namespace ibdetect
