#include "checks/backend/gpus.h"
#include "checks/backend/toolkit.h"
#include "checks/cuda/choices.h"
#include "checks/cuda/clang_proof.h"
#include "checks/cuda/extras.h"
#include "checks/cuda/places.h"
#include "checks/cuda/proof.h"
#include "checks/survey.h"
#include "support/path.h"
#include "toolchain/compiler.h"

namespace ibdetect {
namespace {

constexpr PartSpec cuda_runtime = {feature::cudart.part, "cudart", "cuda.h", "CUDA_VERSION"};
constexpr PartSpec cublas_part = {feature::cublas.part, "cublas", "cublas_api.h",
                                  "CUBLAS_VER_MAJOR CUBLAS_VER_MINOR CUBLAS_VER_PATCH"};
constexpr std::array<PartSpec, 2> cuda_companions = {{
    {feature::cudnn.part, "cudnn", "cudnn_version.h cudnn.h",
     "CUDNN_MAJOR CUDNN_MINOR CUDNN_PATCHLEVEL"},
    {feature::nccl.part, "nccl", "nccl.h", "NCCL_MAJOR NCCL_MINOR NCCL_PATCH"},
}};

void examine_nvcc(Host& host, const Layout& layout, Toolkit& toolkit) {
  Backend& cuda = toolkit.backend;
  cuda.compiler = host.find_program(join_path(cuda.root, "bin/nvcc"));
  const Command list{"nvcc " + cuda.compiler, {cuda.compiler, "--list-gpu-arch"}};
  if (dir_holding(host, layout.include_dirs, "crt/host_config.h").empty())
    toolkit.missing_parts.emplace_back("crt headers");
  if (cuda.compiler.empty()) {
    toolkit.missing_parts.emplace_back("nvcc");
    return;
  }

  const Process& run = host.run(list);
  for (const std::string& word : split(run.out, " \r\n")) {
    const auto number = leading_int(after(word, "compute_"));
    if (number) add_once(toolkit.compiler_architectures, std::to_string(*number));
  }
  std::ranges::sort(toolkit.compiler_architectures, natural_less);
  // Before CUDA 11.1 it rejects the option, which shows that it runs.
  if (!run.succeeded() && !run.err.contains("Unknown option")) {
    cuda.compiler.clear();
    toolkit.missing_parts.emplace_back("working nvcc");
  }
}

/// The search, which may begin before the probe so that the trial runs beside other work.
struct CudaSearch {
  bool has_begun = false;
  std::function<KernelProof()> prove;
};

void prepare_proof(Survey& survey, Toolkit& toolkit, const Layout& layout) {
  if (toolkit.backend.compiler.empty()) return;
  Strings& compiler = survey.facts.edit<CudaBuild>().compiler;
  if (compiler.empty()) compiler = {toolkit.backend.compiler};
  const bool is_clang = name_of(compiler[0]).contains("clang");
  if (!is_clang) toolkit.extras.emplace_back(feature::compiled_by_nvcc.part);
  if (survey.settings.purpose == Purpose::run) return;

  auto& prove = survey.work.edit<CudaSearch>().prove;
  if (is_clang) {
    prove = [=, &survey] { return prove_with_clang(survey, compiler, toolkit, layout); };
    return;
  }
  KernelProver prover(survey, compiler, toolkit, layout);
  prover.start();
  prove = [prover] mutable { return prover.prove(); };
}

void find_gpus(Survey& survey) {
  Machine* machine = survey.machine();
  if (machine == nullptr) return;
  Gpus& gpus = machine->edit<Gpus>();
  gpus.nvidia = probe_nvidia(survey.host);
  if (gpus.nvidia.gpus.empty()) gpus.amd = probe_amd(survey.host);
}

void find_cuda(Survey& survey) {
  if (std::exchange(survey.work.edit<CudaSearch>().has_begun, true)) return;
  find_gpus(survey);  // the trial is for their architectures
  Host& host = survey.host;
  const Settings& settings = survey.settings;
  const Compiler& compiler = survey.facts.compiler;
  const EvidenceScope evidence(host);
  Toolkit& toolkit = survey.facts.edit<Toolkits>()[Check::cuda];
  auto& build = survey.facts.edit<CudaBuild>();
  toolkit.user_architectures =
      users_cuda_architectures(host, settings, build.architectures_to_remember);
  for (const std::string& root : cuda_roots(host, settings, compiler, toolkit, build)) {
    if (toolkit.given_by.empty() && !host.is_dir(root)) continue;
    const Layout layout = cuda_layout(host, root, compiler);
    if (!adopt_root(host, root, layout, cuda_runtime, "cuda_runtime.h", toolkit)) continue;

    Backend& cuda = toolkit.backend;
    if (const auto number = leading_int(cuda.version)) {
      cuda.version = std::to_string(*number / 1000) + "." + std::to_string(*number % 1000 / 10);
      cuda.parts[std::string(cuda_runtime.name)].version = cuda.version;
    }
    examine_nvcc(host, layout, toolkit);
    prepare_proof(survey, toolkit, layout);
    add_part(host, layout, cublas_part, toolkit);
    const Layout wider = with_companion_places(host, settings, compiler, layout);
    for (const PartSpec& part : cuda_companions) add_part(host, wider, part, toolkit);
    // The CMake package configures only Gloo, which needs none of them.
    if (settings.purpose != Purpose::configure) add_cuda_extras(host, layout, compiler, toolkit);
    break;
  }
  toolkit.complete = evidence.is_complete();
}

void probe_cuda(Survey& survey) {
  find_cuda(survey);
  const auto& prove = survey.work.edit<CudaSearch>().prove;
  if (!prove) return;
  const KernelProof& proof = survey.facts.edit<CudaBuild>().proof = prove();
  if (proof.result == KernelProof::Result::not_recorded)  // that snapshot keeps its switches
    survey.facts.edit<Toolkits>()[Check::cuda].settle(feature::compiled_by_nvcc, std::nullopt);
}

constexpr BackendInfo cuda_backend = {
    .title = "CUDA",
    .root_variable = "CUDA_HOME",
    .is_for_gpus = true,
    .judge = judge_cuda,
    .explain_lack = explain_cuda_lack,
};

}  // namespace

constinit const CheckInfo cuda_check = {
    .passes_when = "CUDA's toolkit is found",
    .is_slow = true,
    .cmake_variables = {"CUDAToolkit_ROOT CMAKE_CUDA_COMPILER CMAKE_CUDA_HOST_COMPILER",
                        "CMAKE_CUDA_ARCHITECTURES CMAKE_CUDA_FLAGS CMAKE_PLATFORM_INFO_DIR",
                        "CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES", remembered::root,
                        remembered::compiler, remembered::host_compiler, remembered::architectures},
    .backend = &cuda_backend,
    .start =
        [](Survey& survey) {
          if (survey.facts.compiler.described) find_cuda(survey);
        },
    .probe = probe_cuda,
};

}  // namespace ibdetect
