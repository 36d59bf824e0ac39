#include "plan/build_files.h"

#include "ibdetect/detect.h"

namespace ibdetect {
namespace {

void plan_flags(const PackagePlan& package, const Examination& seen, FilesPlan& plan) {
  const Report& report = seen.report;
  const std::string include_dir = report.verbs ? report.verbs->include_dir : report.headers;
  if (include_dir != "/usr/include") plan.compile_flags.push_back("-I" + include_dir);
  if (!report.verbs) return;
  plan.version = or_else(report.verbs->version, plan.version);
  for (const auto& [check, part] : report.companions) plan.link_flags.push_back(part.library);
  plan.link_flags.push_back(report.verbs->library);
  plan.link_flags.append_range(report.verbs->further_libraries);
  plan.link_flags.append_range(report.verbs->link_options);
  if (!report.verbs->run_path.empty()) {
    plan.link_flags.push_back("-Wl,-rpath," + report.verbs->run_path);
  } else if (!package.private_verbs_dir.empty()) {  // for the library's own dependencies
    plan.link_flags.push_back("-Wl,-rpath-link," + package.private_verbs_dir);
  }
}

}  // namespace

FilesPlan plan_files(const PackagePlan& package, const Examination& seen,
                     const std::string& folder) {
  FilesPlan plan;
  plan.version = "0";
  plan.compile_flags = {"-I" + folder};
  for (const std::string& macro : package.macros)
    plan.macros.push_back({macro.substr(0, macro.find('=')), std::string(after(macro, "="))});
  // Code that tests one of these macros must not call what is not linked.
  const bool is_on = !package.config_libraries.empty();
  for (const auto& [name, value] : package.names) plan.macros.push_back({name, is_on ? value : ""});
  if (is_on) plan_flags(package, seen, plan);

  for (const Strings* flags : {&plan.compile_flags, &plan.link_flags}) {
    for (const std::string& flag : *flags) {
      if (flag.find_first_of("$()\r\n") == std::string::npos) continue;
      throw Error("pkg-config cannot hand a shell the $, parenthesis or line break in " + flag +
                  ". Make a symbolic link with a plain name to that folder, and use the link.");
    }
  }
  return plan;
}

}  // namespace ibdetect
