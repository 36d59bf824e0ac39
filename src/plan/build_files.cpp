#include "plan/build_files.h"

#include "checks/build/archives.h"
#include "ibdetect/detect.h"
#include "support/path.h"

namespace ibdetect {
namespace {

/// libtool drops the path of a shared library from a library's link, in silence. So each is named
/// again in a form that libtool keeps. A linker that gets both takes the path, which comes first.
Strings flags_for_libtool(const Strings& libraries, const PackagePlan& package,
                          const Compiler& compiler) {
  Strings flags;
  for (const std::string& library : libraries) {
    if (is_archive(library)) continue;
    const std::string dir = parent_of(library);
    const bool is_private = !package.private_verbs_dir.empty();
    if (is_private) add_once(flags, "-L" + dir);
    // With -L, a system folder would hide the compiler's own libraries.
    const bool is_searched = is_private || std::ranges::contains(compiler.library_dirs, dir);
    flags.push_back(is_searched ? "-l:" + name_of(library) : "-Wl," + library);
  }
  return flags;
}

void plan_flags(const PackagePlan& package, const Examination& seen, FilesPlan& plan) {
  const Report& report = seen.report;
  const std::string include_dir = report.verbs ? report.verbs->include_dir : report.headers;
  if (include_dir != "/usr/include") plan.compile_flags.push_back("-I" + include_dir);
  if (!report.verbs) return;
  plan.version = or_else(report.verbs->version, plan.version);
  for (const auto& [check, part] : report.companions) plan.link_flags.push_back(part.library);
  plan.link_flags.push_back(report.verbs->library);
  plan.link_flags.append_range(flags_for_libtool(plan.link_flags, package, seen.facts.compiler));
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
  plan.has_verbs = !package.config_libraries.empty() || seen.report.passed(Check::headers);
  for (const auto& [name, value] : package.names) {
    if (name.starts_with("IBDETECT_"))
      throw Error("configure: macros that start with IBDETECT_ are ib-detect's own; rename " +
                  name);
    plan.macros.push_back({name, plan.has_verbs ? value : ""});
  }
  if (plan.has_verbs) plan_flags(package, seen, plan);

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
