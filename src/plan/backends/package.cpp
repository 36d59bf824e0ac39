#include "plan/backends/package.h"

namespace ibdetect {
namespace {

void plan_poplar_targets(const Backend& sdk, PackagePlan& plan) {
  const auto part = [&](const std::string& name) {
    const auto found = sdk.parts.find(name);
    return found == sdk.parts.end() ? Part{} : found->second;
  };
  Strings libraries;
  for (const std::string& name : split("poplar poplin popnn popops poputil poprand gcl", " "))
    append(libraries, split(part(name).library, ""));
  plan.add_target("poplar", part("poplar").include_dir, join(libraries, ";"));
  const Part popart = part("popart");
  if (popart.include_dir.empty() || popart.library.empty()) return;
  plan.add_target("popart", popart.include_dir, popart.library + ";IBDetect::poplar",
                  "ONNX_NAMESPACE=onnx");
}

void plan_steering(const PackageQuestion& question, Check check, const Backend& backend,
                   const BuildPlan& gloos_plan, PackagePlan& plan) {
  const char* root_variable = backend_info(check).package_root_variable;
  if (*root_variable != '\0' && question.first(root_variable).empty())
    plan.steering.push_back({root_variable, backend.root});
  // enable_language(CUDA) would take the first nvcc on PATH, which may belong to another toolkit.
  // An nvcc that cannot build is not named, because check_language() would then skip its test.
  if (check == Check::cuda && has(gloos_plan.features_on, feature::cuda) &&
      !backend.compiler.empty() && question.first("CMAKE_CUDA_COMPILER CUDACXX").empty())
    plan.steering.push_back({"CMAKE_CUDA_COMPILER", backend.compiler});
}

}  // namespace

void plan_backends(const PackageQuestion& question, const Report& report,
                   const BuildPlan& gloos_plan, PackagePlan& plan) {
  for (const auto& [check, backend] : report.backends) {
    const std::string name = to_string(check);
    plan.add_result(name + "_VERSION", backend.version);
    plan.add_result(name + "_ROOT", backend.root);
    plan.add_result(name + "_COMPILER", backend.compiler);
    plan.add_result(name + "_ARCHITECTURES", join(backend.architectures, ";"));
    for (const auto& [part_name, part] : backend.parts) plan.add_part_results(part_name, part);
    if (!report.passed(check)) continue;
    plan_steering(question, check, backend, gloos_plan, plan);
    if (check == Check::ipu) plan_poplar_targets(backend, plan);
  }
}

}  // namespace ibdetect
