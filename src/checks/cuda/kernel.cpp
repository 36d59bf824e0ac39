#include "checks/cuda/kernel.h"

#include "checks/backend/mixed_link.h"
#include "support/path.h"
#include "toolchain/diagnostics.h"

namespace ibdetect {
namespace {

// The CUDA compiler takes the first half, and the project's compiler the second. There, a recent
// gcc calls
// __cxa_call_terminate, which the libstdc++ of an older host compiler lacks.
constexpr const char* kernel_and_caller = R"(void launch();
#ifdef __CUDACC__
#if @NUMBER@ && CUDART_VERSION / 1000 * 100 + CUDART_VERSION % 1000 / 10 != @NUMBER@
#error this compiler belongs to another toolkit than CUDA @VERSION@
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

/// A kernel takes about thirty times as long as the link test.
constexpr int kernel_patience = 6;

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

}  // namespace

Kernel::Kernel(Survey& survey, const Toolkit& toolkit, const Layout& layout)
    : architectures(cuda_architectures_to_try(toolkit, survey.facts_for_the_build())),
      project(find_cxx_compiler(survey.host, survey.settings, survey.facts.compiler)),
      host_(survey.host),
      version_(toolkit.backend.version),
      runtime_dir_(or_else(dir_holding(host_, layout.library_dirs, "libcudart_static.a"),
                           parent_of(toolkit.backend.parts.at("cudart").library))) {}

Trial Kernel::trial(Command compile, const Strings& host_compiler, KernelProof& proof) const {
  compile.scratch = true;
  compile.patience = kernel_patience;
  compile.source = replace_all(
      replace_all(kernel_and_caller, "@NUMBER@", std::to_string(cuda_release(version_))),
      "@VERSION@", version_);
  compile.argv.append_range(Strings{"-c", "<scratch>/source", "-o", "<scratch>/kernel.o"});

  Strings link = project.command;
  link.append_range(Strings{"-w", "-O0", "-x", "c++", "<scratch>/source", "-x", "none",
                            "<scratch>/kernel.o", "-L" + runtime_dir_});
  Trial trial = as_trial(project, compile);
  if (!host_compiler.empty()) {
    const Compiler hosts = as_host_compiler(host_compiler);
    trial.dry_runs.append_range(as_trial(hosts, {}).dry_runs);
    proof.dirs_to_exclude = add_host_dirs(host_, hosts, project, link);
  }
  link.append_range(split("-lcudart_static -lrt -lpthread -ldl -lstdc++ -o <scratch>/output", " "));
  trial.command.then = {link};
  trial.last_step_tracing = std::exchange(trial.tracing, {});
  return trial;
}

void Kernel::read(const Process& run, Strings folders, KernelProof& proof) const {
  using Result = KernelProof::Result;
  if (run.succeeded() || run.ending == Ending::unrecorded) {
    proof.result = run.succeeded() ? Result::built : Result::not_recorded;
    return;
  }
  folders.push_back(runtime_dir_);
  const Diagnostics said(run, folders);
  const std::string refusal = refusal_in(run.err);
  proof.cause = run.ending == Ending::timed_out ? "it did not finish in time"
                                                : or_else(refusal, said.cause());
  proof.result = run.ending != Ending::exited || said.ran_short() ? Result::unfinished
                 : refusal.empty()                                ? Result::failed
                                                                  : Result::host_too_new;
}

bool Kernel::lacks_a_compiler(Strings compilers, KernelProof& proof) const {
  std::erase_if(compilers, [&](const std::string& name) {
    return name.empty() || !host_.find_program(name).empty();
  });
  if (project.command.empty()) compilers.push_back(project.asked);
  if (compilers.empty()) return false;
  proof = {.result = KernelProof::Result::failed,
           .cause = "the compiler '" + compilers[0] + "' was not found"};
  return true;
}

}  // namespace ibdetect
