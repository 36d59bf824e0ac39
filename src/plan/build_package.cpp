#include "plan/build_package.h"

#include "checks/build/facts.h"
#include "checks/build/names.h"
#include "ibdetect/detect.h"
#include "plan/backend_package.h"
#include "plan/link_recipe.h"
#include "support/path.h"

namespace ibdetect {
namespace {

void plan_libraries(const Examination& seen, PackagePlan& plan) {
  const Report& report = seen.report;
  const std::string link_items = join(cmake_link_items(seen), ";");
  const Verbs verbs = report.verbs.value_or(Verbs{});
  const std::string include_dir = or_else(verbs.include_dir, report.headers);
  plan.add_part_results("VERBS", {verbs.version, include_dir, link_items});
  plan.chosen = verbs.library.empty() ? include_dir : verbs.library + " with " + include_dir;
  if (!include_dir.empty()) plan.add_target({"headers", include_dir, ""});
  if (!report.verbs) return;
  plan.add_target({"verbs", verbs.include_dir, link_items});
  for (const auto& [check, part] : report.companions) {
    plan.add_part_results(to_string(check), part);
    // An archive may be a provider too. Named in two lists, it loses its place in CMake's order.
    const bool is_provider = std::ranges::contains(verbs.further_libraries, part.library);
    plan.add_target({to_string(check), part.include_dir,
                     (is_provider ? "" : part.library + ";") + "IBDetect::verbs"});
  }
}

void plan_components(const PackageQuestion& question, const Report& report, PackagePlan& plan) {
  for (const Check check : every_check) {
    if (info_of(check).is_component)
      plan.add_truth(to_string(check) + std::string("_FOUND"), report.passed(check));
  }
  const Strings known = component_names();
  for (const std::string& name : question.list("optional")) {
    const bool names_a_variable =
        std::ranges::all_of(name, [](char c) { return is_letter(c) || is_digit(c) || c == '_'; });
    if (!std::ranges::contains(known, name) && names_a_variable)
      plan.add_truth(name + "_FOUND", false);
  }
  for (const std::string& name : question.list("required")) {
    if (!std::ranges::contains(known, name))
      plan.unmet.push_back("'" + name + "' is not a component. They are: " + join(known, ", "));
  }
}

void plan_macros(const Examination& seen, const Project& gloo, const BuildPlan& gloos_plan,
                 PackagePlan& plan) {
  const Report& report = seen.report;
  const Strings names = macro_names();
  const auto add = [&](bool found, bool in_gloo) {
    const std::string& name = names.at(plan.macros.size());
    plan.macros.push_back(name + (found ? "=1" : "=0"));
    plan.gloo_macros.push_back(name + (in_gloo ? "=1" : "=0"));
  };
  add(report.enabled, report.enabled && report.verbs);
  for (const Check backend : every_backend()) {
    const auto stops_it = [&](const Note& note) {
      return note.check == backend && note.effect() == Effect::stops_backend;
    };
    bool found = report.passed(backend) && std::ranges::none_of(seen.notes, stops_it);
    if (const auto obstacle = found ? obstacle_to_kernels(seen, backend) : std::nullopt) {
      plan.warnings.push_back(to_string(backend) + (" is off: " + obstacle->text()));
      found = false;
    }
    add(found, std::ranges::contains(gloo.backends(), backend)
                   ? std::ranges::contains(gloos_plan.features_on, Feature{backend})
                   : found);
  }
}

/// The line names the fix for an error, and any architectures that were assumed.
void plan_status(const Report& report, PackagePlan& plan) {
  const bool has_build = report.status(Check::build) != Status::skipped;
  plan.status.push_back(plan.is_about_transport
                            ? report.reason
                            : report.checks.at(has_build ? Check::build : Check::headers).summary);
  const auto& findings = report.findings;
  if (!report.enabled && !findings.empty() && findings[0].severity == Severity::error)
    plan.status.push_back("fix: " + findings[0].fix);
  for (const auto& [check, result] : report.checks) {
    const bool is_companion = info_of(check).companion != nullptr;
    if (is_companion || (check == Check::headers && !report.verbs) ||
        report.backends.contains(check))
      add_once(plan.status, result.summary);
  }
}

PackagePlan::Trouble weigh_trouble(const Examination& seen) {
  using Trouble = PackagePlan::Trouble;
  const Report& report = seen.report;
  if (seen.settings.insists() && !report.enabled) return Trouble::stops;
  for (const Check check : seen.settings.require) {
    if (!report.passed(check)) return Trouble::not_found;
  }
  return report.undecided ? Trouble::warns : Trouble::ignored;
}

}  // namespace

void PackagePlan::add_result(const std::string& name, const std::string& value) {
  results.push_back({"IBDetect_" + name, value});
}

void PackagePlan::add_truth(const std::string& name, bool value) {
  add_result(name, value ? "TRUE" : "FALSE");
}

void PackagePlan::add_part_results(const std::string& name, const Part& part) {
  add_result(name + "_VERSION", part.version);
  add_result(name + "_INCLUDE_DIR", part.include_dir);
  add_result(name + "_LIBRARY", part.library);
}

void PackagePlan::add_target(const ImportedTarget& target) {
  targets.push_back(target.name);
  target_properties.push_back({target.name + ".include_dir", target.include_dir});
  target_properties.push_back({target.name + ".libraries", target.libraries});
  target_properties.push_back({target.name + ".definitions", target.definitions});
}

void plan_names(const std::vector<NameQuestion>& questions, const Examination& seen,
                PackagePlan& plan) {
  if (questions.empty()) return;
  const auto& facts = seen.facts.get<NameFacts>();
  std::string failure = facts.failure;
  for (const auto& [check, result] : seen.report.checks) {
    const bool bears_on_names = rests_on(check, Check::build) || check == Check::headers;
    if (bears_on_names && result.status == Status::unknown)
      failure = or_else(failure, result.summary);
  }
  if (!failure.empty()) throw Error("the names could not be checked: " + failure);
  Strings lacking;
  for (const auto& [variable, name] : questions) {
    const bool is_provided = facts.provided.contains(name);
    plan.names.push_back({variable, is_provided ? "1" : ""});
    if (!is_provided) lacking.push_back(name);
  }
  plan.names_status = std::to_string(questions.size() - lacking.size()) + " of " +
                      count_of(questions.size(), "name") + " found" +
                      (lacking.empty() ? "" : "; missing: " + name_some(lacking));
}

Strings macro_names() {
  Strings names = {"IBDETECT_HAVE_IBVERBS"};
  for (const Check backend : every_backend())
    names.push_back("IBDETECT_HAVE_" + upper(to_string(backend)));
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
  plan.add_truth("ENABLED", report.enabled);
  plan.add_result("REASON", with_cmake_switches(printable(report.reason)));
  plan_components(question, report, plan);
  plan_libraries(seen, plan);
  plan_names(question.names(), seen, plan);
  plan_backends(question, seen, gloos_plan, plan);

  // An installed static library may rely on IBDetect::config for libibverbs, whatever the verdict.
  if (report.enabled || (report.verbs && seen.settings.asks_for(Check::link)))
    plan.config_libraries = report.verbs ? "IBDetect::verbs" : "IBDetect::headers";
  if (report.verbs) {
    const std::string& library = report.verbs->library;
    const std::string& sysroot = seen.facts.compiler.sysroot;
    const std::size_t start = library.starts_with(sysroot) ? sysroot.size() : 0;
    if (!is_system_library(library.substr(start))) plan.private_verbs_dir = parent_of(library);
    plan.run_path = report.verbs->run_path;
  }
  plan.snapshots.append_range(seen.settings.target);
  plan.memory = question.memory(seen);
  plan.is_about_transport = !seen.settings.build.link_only;
  plan_status(report, plan);
  plan.trouble = weigh_trouble(seen);

  plan_macros(seen, gloo, gloos_plan, plan);
  plan.warnings.append_range(gloos_plan.warnings);
  const std::string users_compiler = question.first("IBDETECT_COMPILER");
  if (!users_compiler.empty() &&
      seen.facts.get<BuildFacts>().obstacle == BuildFacts::Obstacle::no_compiler)
    plan.warnings.push_back("IBDETECT_COMPILER: '" + users_compiler + "' was not found");
  plan.gloo_switches.swap(gloos_plan.switches);
  for (const std::string& remark : gloos_plan.remarks) {
    if (!remark.ends_with(report.reason)) plan.gloo_remarks.push_back(remark);
  }
  plan.gloo_stops = !gloos_plan.succeeds && report.requirements_met;
  return plan;
}

}  // namespace ibdetect
