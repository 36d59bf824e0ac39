#include "plan/backend_package.h"

namespace ibdetect {
namespace {

void plan_steering(const PackageQuestion& question, Check check, const Backend& backend,
                   const BuildPlan& gloos_plan, PackagePlan& plan) {
  const char* root_variable = backend_info(check).package_root_variable;
  if (*root_variable != '\0' && question.first(root_variable).empty())
    plan.steering.push_back({root_variable, backend.root});
  // enable_language() would take the first compiler on PATH, which may belong to another toolkit.
  // One that cannot build is not named, because check_language() would then skip its test.
  const char* compiler_variables = backend_info(check).compiler_variables;
  if (*compiler_variables != '\0' &&
      std::ranges::contains(gloos_plan.features_on, Feature{check}) && !backend.compiler.empty() &&
      question.first(compiler_variables).empty())
    plan.steering.push_back({split(compiler_variables, " ").at(0), backend.compiler});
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
    if (backend_info(check).targets == nullptr) continue;
    for (const ImportedTarget& target : backend_info(check).targets(backend))
      plan.add_target(target);
  }
}

}  // namespace ibdetect
