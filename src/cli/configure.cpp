#include "cli/configure.h"

#include <filesystem>

#include "cli/job.h"
#include "cli/output.h"
#include "host/files.h"
#include "host/live_host.h"
#include "ibdetect/detect.h"
#include "render/render.h"
#include "support/path.h"

namespace ibdetect {
namespace {

/// A file that keeps its time makes no build tool compile again.
void write_if_changed(const std::string& path, const std::string& text) {
  if (read_file(path, text.size() + 1).text == text) return;
  if (const int error = write_atomically(path, text); error != 0)
    throw Error("cannot write " + path + ": " + error_text(error));
}

}  // namespace

int run_configure(Invocation call) {
  if (call.output.empty()) throw Error("configure needs a folder for its files: -o DIR");
  const std::vector<NameQuestion> names = parse_name_questions(call.operands, "configure");
  std::error_code error;
  std::filesystem::create_directories(call.output, error);
  if (error) throw Error("cannot make the folder " + call.output + ": " + error.message());

  LiveHost host(0, nullptr);
  const std::string folder = host.absolute(call.output);
  Settings& settings = call.settings;
  settings.purpose = Purpose::configure;
  settings.plan_variables = gloo_project().variables();
  settings.habits.calls_hipcc = true;  // as a makefile may, and CMake may not
  for (const NameQuestion& question : names) settings.optional_names.push_back(question.name);
  for (const char* variable : {"CPPFLAGS", "CFLAGS", "LDFLAGS"})
    settings.build.compiler_flags.append_range(split_words(host.env(variable)));
  settings.build.is_cmake = true;
  settings.build.proof_dir = join_path(folder, ".ibdetect");

  const Examination seen = examine_node(settings);
  remark(explain_trouble(seen.report));
  if (!seen.report.requirements_met) return exit_no;
  PackagePlan package = plan_package({}, seen);
  plan_names(names, seen, package);
  const FilesPlan files = plan_files(package, seen, folder);
  write_if_changed(join_path(folder, FilesPlan::header_name), render_config_header(files));
  write_if_changed(join_path(folder, FilesPlan::pkg_config_name), render_pkg_config(files));

  if (package.is_about_transport) package.status.at(0).insert(0, headline(seen.report) + ": ");
  if (!names.empty() && files.has_verbs) package.status.push_back(package.names_status);
  remark({join(package.status, "; ")});
  remark(package.warnings);
  return exit_yes;
}

}  // namespace ibdetect
