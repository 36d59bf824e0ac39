#include "plan/build_package.h"

#include "support/path.h"

namespace ibdetect {
namespace {

void add_result(PackagePlan& plan, const std::string& name, const std::string& value) {
  plan.results.push_back({"IBDetect_" + name, value});
}

void add_truth(PackagePlan& plan, const std::string& name, bool value) {
  add_result(plan, name, value ? "TRUE" : "FALSE");
}

void add_part_results(PackagePlan& plan, const std::string& name, const Part& part) {
  add_result(plan, name + "_VERSION", part.version);
  add_result(plan, name + "_INCLUDE_DIR", part.include_dir);
  add_result(plan, name + "_LIBRARY", part.library);
}

void add_target(PackagePlan& plan, const std::string& name, const std::string& include_dir,
                const std::string& libraries, const char* definitions = "") {
  plan.targets.push_back(name);
  plan.target_properties.push_back({name + ".include_dir", include_dir});
  plan.target_properties.push_back({name + ".libraries", libraries});
  plan.target_properties.push_back({name + ".definitions", definitions});
}

void plan_libraries(const Report& report, PackagePlan& plan) {
  const Verbs verbs = report.verbs.value_or(Verbs{});
  add_part_results(plan, "VERBS", {verbs.version, verbs.include_dir, verbs.library});
  if (!report.verbs) return;
  add_target(plan, "verbs", verbs.include_dir, verbs.library);
  for (const auto& [check, part] : report.companions) {
    add_part_results(plan, to_string(check), part);
    add_target(plan, to_string(check), part.include_dir, part.library + ";IBDetect::verbs");
  }
}

/// Inline, as are the next two, so that a compile without the backends leaves it out.
inline void plan_poplar_targets(const Backend& sdk, PackagePlan& plan) {
  const auto part = [&](const std::string& name) {
    const auto found = sdk.parts.find(name);
    return found == sdk.parts.end() ? Part{} : found->second;
  };
  Strings libraries;
  for (const std::string& name : split("poplar poplin popnn popops poputil poprand gcl", " "))
    append(libraries, split(part(name).library, ""));
  add_target(plan, "poplar", part("poplar").include_dir, join(libraries, ";"));
  const Part popart = part("popart");
  if (popart.include_dir.empty() || popart.library.empty()) return;
  add_target(plan, "popart", popart.include_dir, popart.library + ";IBDetect::poplar",
             "ONNX_NAMESPACE=onnx");
}

inline void plan_steering(const PackageQuestion& question, Check check, const Backend& backend,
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

inline void plan_backends(const PackageQuestion& question, const Report& report,
                          const BuildPlan& gloos_plan, PackagePlan& plan) {
  for (const auto& [check, backend] : report.backends) {
    const std::string name = to_string(check);
    add_result(plan, name + "_VERSION", backend.version);
    add_result(plan, name + "_ROOT", backend.root);
    add_result(plan, name + "_COMPILER", backend.compiler);
    add_result(plan, name + "_ARCHITECTURES", join(backend.architectures, ";"));
    for (const auto& [part_name, part] : backend.parts) add_part_results(plan, part_name, part);
    if (!report.passed(check)) continue;
    plan_steering(question, check, backend, gloos_plan, plan);
    if (check == Check::ipu) plan_poplar_targets(backend, plan);
  }
}

void plan_components(const PackageQuestion& question, const Report& report, PackagePlan& plan) {
  for (const CheckInfo& info : check_table) {
    if (is_component(info.check))
      add_truth(plan, info.name + std::string("_FOUND"), report.passed(info.check));
  }
  add_truth(plan, link_component + std::string("_FOUND"), report.passed(Check::build));
  const Strings known = component_names();
  for (const std::string& name : question.list("optional")) {
    const bool names_a_variable =
        all_pass(name, [](char c) { return is_letter(c) || is_digit(c) || c == '_'; });
    if (!has(known, name) && names_a_variable) add_truth(plan, name + "_FOUND", false);
  }
  for (const std::string& name : question.list("required")) {
    if (!has(known, name))
      plan.unmet.push_back("'" + name + "' is not a component. They are: " + join(known, ", "));
  }
}

void plan_macros(const Report& report, const Project& gloo, const BuildPlan& gloos_plan,
                 PackagePlan& plan) {
  const Strings names = macro_names();
  const auto add = [&](bool found, bool in_gloo) {
    const std::string& name = names.at(plan.macros.size());
    plan.macros.push_back(name + (found ? "=1" : "=0"));
    plan.gloo_macros.push_back(name + (in_gloo ? "=1" : "=0"));
  };
  add(report.enabled, report.enabled);
  for (const BackendInfo& backend : backend_table) {
    const bool found = report.passed(backend.check);
    add(found, has(gloo.backends(), backend.check)
                   ? has(gloos_plan.features_on, Feature{backend.check})
                   : found);
  }
}

/// The line names the fix for an error, and any architectures that were assumed.
void plan_status(const Report& report, PackagePlan& plan) {
  plan.status.push_back(plan.is_about_transport ? report.reason
                                                : report.checks.at(Check::build).summary);
  const auto& findings = report.findings;
  if (!report.enabled && !findings.empty() && findings[0].severity == Severity::error)
    plan.status.push_back("fix: " + findings[0].fix);
  for (const auto& [check, result] : report.checks) {
    const bool is_companion = check != Check::build && rests_on(check, Check::build);
    if (is_companion || report.backends.count(check) != 0) add_once(plan.status, result.summary);
  }
}

PackagePlan::Trouble weigh_trouble(const Examination& seen) {
  using Trouble = PackagePlan::Trouble;
  const Report& report = seen.report;
  // `link` works in mode on without the user having asked for that, and then gives no source.
  const bool user_insists = report.mode == Mode::on && !seen.settings.mode_source.empty();
  if (user_insists && !report.enabled) return Trouble::stops;
  for (const Check check : seen.settings.require) {
    if (!report.passed(check)) return Trouble::not_found;
  }
  return report.undecided ? Trouble::warns : Trouble::ignored;
}

}  // namespace

Strings macro_names() {
  Strings names = {"IBDETECT_HAVE_IBVERBS"};
  for (const BackendInfo& backend : backend_table)
    names.push_back("IBDETECT_HAVE_" + upper(to_string(backend.check)));
  return names;
}

std::string with_cmake_switches(std::string text) {
  text = replace_all(text, "use mode on", "use -DIBDETECT_MODE=on");
  text = replace_all(text, "set IBDETECT_MODE=", "use -DIBDETECT_MODE=");
  text = replace_all(text, "set IBDETECT_TARGET=", "use -DIBDETECT_TARGET=");
  text = replace_all(text, "set IBDETECT_TARGET", "use -DIBDETECT_TARGET=node.json");
  return replace_all(text, "or IBDETECT_TARGET", "or -DIBDETECT_TARGET=node.json");
}

PackagePlan plan_package(const PackageQuestion& question, const Examination& seen) {
  const Report& report = seen.report;
  const Project& gloo = gloo_project();
  BuildPlan gloos_plan = plan_build(gloo, seen);
  PackagePlan plan;
  add_truth(plan, "ENABLED", report.enabled);
  add_result(plan, "REASON", with_cmake_switches(printable(report.reason)));
  plan_components(question, report, plan);
  plan_libraries(report, plan);
  if constexpr (is_compiled(Check::cuda)) plan_backends(question, report, gloos_plan, plan);

  // An installed static library may rely on IBDetect::config for libibverbs, whatever the verdict.
  if (report.enabled || (report.verbs && has(question.components(), std::string(link_component))))
    plan.config_libraries = "IBDetect::verbs";
  if (report.verbs) {
    const std::string& library = report.verbs->library;
    const std::string& sysroot = seen.facts.compiler.sysroot;
    const std::size_t start = starts_with(library, sysroot) ? sysroot.size() : 0;
    if (!is_system_library(library.substr(start))) plan.private_verbs_dir = parent_of(library);
  }
  plan.snapshots = seen.settings.target;
  plan.memory = question.memory(report);
  plan.is_about_transport = !seen.settings.build.link_only;
  plan_status(report, plan);
  plan.trouble = weigh_trouble(seen);

  plan_macros(report, gloo, gloos_plan, plan);
  plan.warnings = gloos_plan.warnings;
  const std::string users_compiler = question.first("IBDETECT_COMPILER");
  if (!users_compiler.empty() && seen.facts.build.obstacle == BuildFacts::Obstacle::no_compiler)
    plan.warnings.push_back("IBDETECT_COMPILER: '" + users_compiler + "' was not found");
  plan.gloo_switches.swap(gloos_plan.switches);
  for (const std::string& remark : gloos_plan.remarks) {
    if (!ends_with(remark, report.reason)) plan.gloo_remarks.push_back(remark);
  }
  plan.gloo_stops = !gloos_plan.succeeds && report.requirements_met;
  return plan;
}

}  // namespace ibdetect
