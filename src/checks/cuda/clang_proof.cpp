#include "checks/cuda/clang_proof.h"

#include "checks/cuda/choices.h"
#include "checks/cuda/places.h"
#include "support/path.h"

namespace ibdetect {

KernelProof prove_with_clang(Survey& survey, Strings clang, const Toolkit& toolkit,
                             const Layout& layout) {
  Host& host = survey.host;
  const Kernel kernel(survey, toolkit, layout);
  // CMake takes this folder from nvcc too.
  const std::string libdevice = nvcc_folder(host, toolkit.backend.compiler, "NVVMIR_LIBRARY_DIR");
  const std::string root = libdevice.ends_with("/nvvm/libdevice") ? parent_of(parent_of(libdevice))
                                                                  : toolkit.backend.root;
  clang.append_range(Strings{"--cuda-path=" + root, "-fPIC", "-fno-lto"});
  clang.append_range(cuda_flags(host, survey.settings));
  const auto command_for = [&](const char* key, const Strings& architectures) {
    Command command{.key = key, .argv = clang};
    for (const std::string& entry : architectures)
      command.argv.push_back("--cuda-gpu-arch=sm_" + entry.substr(0, entry.find('-')));
    command.argv.append_range(Strings{"-x", "cuda"});
    return command;
  };

  KernelProof proof;
  Command steps = command_for("cuda-clang-steps", kernel.architectures.chosen);
  steps.scratch = true;
  steps.argv.append_range(
      Strings{"-###", "-fuse-cuid=none", "-c", "-", "-o", "<scratch>/kernel.o"});
  kernel.read(host.run(steps), {root}, proof);
  if (proof.result == KernelProof::Result::not_recorded) return proof;
  if (kernel.lacks_a_compiler({clang[0]}, proof) || proof.has_failed()) return proof;

  // Its dry run passes architectures that it cannot build, so each is compiled.
  Trial trial =
      kernel.trial(command_for("cuda-clang-trial", kernel.architectures.chosen), clang, proof);
  trial.dry_runs.push_back(steps);
  trial.tracing = {"-Wp,-v", "-MD", "-MF", "<scratch>/kernel.d"};
  kernel.read(survey.trials.run(trial), {root}, proof);
  return proof;
}

}  // namespace ibdetect
