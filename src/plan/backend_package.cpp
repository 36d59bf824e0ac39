#include "plan/backend_package.h"

#include "checks/cuda/cuda.h"
#include "checks/rocm/rocm.h"
#include "plan/project_facts.h"

namespace ibdetect {
namespace {

/// Keeps an older libstdc++ out of the links of `language`.
void steer_link(const PackageQuestion& question, const Examination& seen, Feature backend,
                const std::string& language, PackagePlan& plan) {
  const std::string dirs = fact::dirs_to_exclude(seen, backend);
  if (dirs.empty()) return;
  plan.steering.push_back({link_exclusion_variable, dirs});
  // It is too late for that variable if the project has enabled the language already.
  const std::string name = "CMAKE_" + language + "_IMPLICIT_LINK_DIRECTORIES";
  Strings implicit_dirs = question.list(name.c_str());
  const auto is_excluded = [excluded = split(dirs, ";")](const std::string& dir) {
    return std::ranges::contains(excluded, dir);
  };
  if (std::erase_if(implicit_dirs, is_excluded) > 0)
    plan.steering.push_back({name, join(implicit_dirs, ";")});
}

/// The root, the compilers and the link all follow what was tried, whatever else the user has set.
void plan_cuda(const PackageQuestion& question, const Examination& seen,
               const BuildPlan& gloos_plan, PackagePlan& plan) {
  const auto& build = seen.facts.get<CudaBuild>();
  const auto steer = [&](const char* name, Fact fact) {
    const std::string value = fact(seen, feature::cuda);
    if (!value.empty()) plan.steering.push_back({name, value});
  };
  steer("CUDAToolkit_ROOT", fact::root);
  // One that cannot build is not named, because check_language() would then skip its test.
  if (std::ranges::contains(gloos_plan.features_on, feature::cuda))
    steer("CMAKE_CUDA_COMPILER", fact::nvcc_with_arguments);
  steer("CMAKE_CUDA_HOST_COMPILER", fact::host_compiler);
  steer_link(question, seen, feature::cuda, "CUDA", plan);

  if (build.proof.result != KernelProof::Result::built) return;
  plan.remembered = {{remembered::root, fact::root(seen, feature::cuda)},
                     {remembered::compiler, build.compiler.at(0)},
                     {remembered::host_compiler, build.proof.host_compiler},
                     {remembered::architectures, build.architectures_to_remember}};
}

/// enable_language(HIP) would ask the hipconfig on PATH, which may belong to another ROCm.
void plan_rocm(const PackageQuestion& question, const Examination& seen,
               const BuildPlan& gloos_plan, PackagePlan& plan) {
  if (!std::ranges::contains(gloos_plan.features_on, feature::rocm)) return;
  for (const BuildPlan::Assignment& given : gloos_plan.switches) {
    if (given.name.starts_with("CMAKE_HIP_COMPILER") || given.name == "CMAKE_HIP_PLATFORM" ||
        given.name == "CMAKE_POLICY_VERSION_MINIMUM")
      plan.steering.push_back(given);
  }
  steer_link(question, seen, feature::rocm, "HIP", plan);
  for (const auto& [name, value] : seen.facts.get<HipFacts>().to_remember)
    plan.remembered.push_back({remembered_hip_prefix + name, value});
}

}  // namespace

std::optional<Obstacle> obstacle_to_kernels(const Examination& seen, Check backend) {
  const auto& obstacles = toolkit_of(seen.facts, backend).obstacles;
  if (!obstacles.contains(feature::hip_language)) return std::nullopt;
  const Feature last_way =
      seen.settings.habits.calls_hipcc ? feature::working_hipcc : feature::hip_language;
  return obstacles.contains(last_way) ? std::optional(obstacles.at(last_way)) : std::nullopt;
}

void plan_backends(const PackageQuestion& question, const Examination& seen,
                   const BuildPlan& gloos_plan, PackagePlan& plan) {
  const Report& report = seen.report;
  for (const auto& [check, backend] : report.backends) {
    const std::string name = to_string(check);
    plan.add_result(name + "_VERSION", backend.version);
    plan.add_result(name + "_ROOT", backend.root);
    std::string compiler = backend.compiler;
    std::string architectures = join(backend.architectures, ";");
    if (check == Check::cuda) {
      const bool has_failed = seen.facts.get<CudaBuild>().proof.has_failed();
      compiler = has_failed ? "" : fact::nvcc(seen, feature::cuda);
      architectures = fact::cmake_cuda_architectures(seen, feature::cuda);
    }
    plan.add_result(name + "_COMPILER", compiler);
    plan.add_result(name + "_ARCHITECTURES", architectures);
    for (const auto& [part_name, part] : backend.parts) plan.add_part_results(part_name, part);
    if (!report.passed(check)) continue;
    const char* root_variable = backend_info(check).package_root_variable;
    if (*root_variable != '\0' && question.first(root_variable).empty())
      plan.steering.push_back({root_variable, backend.root});
    if (check == Check::cuda) plan_cuda(question, seen, gloos_plan, plan);
    if (check == Check::rocm) plan_rocm(question, seen, gloos_plan, plan);
    if (backend_info(check).targets == nullptr) continue;
    for (const ImportedTarget& target : backend_info(check).targets(backend))
      plan.add_target(target);
  }
}

}  // namespace ibdetect
