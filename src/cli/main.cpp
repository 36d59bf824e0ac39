#include <unistd.h>

#include <cstdio>

#include "checks/build/archives.h"
#include "cli/arguments.h"
#include "cli/configure.h"
#include "cli/failure.h"
#include "cli/interrupt.h"
#include "cli/job.h"
#include "cli/output.h"
#include "cluster/compare.h"
#include "cluster/text.h"
#include "host/files.h"
#include "host/live_host.h"
#include "ibdetect/detect.h"
#include "job/plan.h"
#include "plan/projects.h"
#include "render/render.h"
#include "snapshot/file.h"
#include "snapshot/record/record.h"
#include "snapshot/record/save_file.h"
#include "snapshot/replay.h"

namespace ibdetect {
namespace {

int run_check(Invocation call) {
  call.settings.purpose = Purpose::check;
  call.settings.stop_early = call.quiet;
  const Report report = examine_node(call.settings).report;
  if (call.quiet) return exit_status_of(report.outcome);
  if (::isatty(STDOUT_FILENO) != 0 && !call.settings.replay.empty())
    remark({"replaying " + call.settings.replay});
  print(call.format == "json"     ? render_json(report)
        : call.format == "junit"  ? render_junit(report)
        : call.format == "github" ? render_github(report)
                                  : render_text(report, {may_use_colour(), call.verbose}));
  return exit_status_of(report.outcome);
}

int run_flags(Invocation call) {
  const Project& project = find_project(call.operands.at(0));
  for (const Check backend : project.backends()) call.settings.with.push_back(backend);
  call.settings.plan_variables = project.variables();
  call.settings.habits = project.habits;
  call.settings.build.is_cmake = true;
  call.settings.takes_only_files = !project.takes_link_recipe();
  // The project's build will read these, and this one flag changes which files it must link.
  LiveHost host(0, nullptr);
  for (const std::string& flag : split_words(host.env("CXXFLAGS") + " " + host.env("LDFLAGS"))) {
    if (is_static_flag(flag)) call.settings.build.compiler_flags.push_back(flag);
  }
  const Examination seen = examine_node(call.settings);
  const BuildPlan plan = plan_build(project, seen);
  remark(explain_trouble(seen.report));
  remark(plan.remarks);
  remark(plan.warnings);
  print_script(render_flags(plan));
  return plan.succeeds ? exit_yes : exit_no;
}

Recording record_guarded(Settings settings) {
  const InterruptGuard guard;
  settings.cancel = InterruptGuard::flag();
  return record_this_machine(settings);
}

int run_snapshot(const Invocation& call) {
  const std::string& source = call.settings.replay;
  Recording recording = source.empty() ? record_guarded(call.settings) : read_snapshot(source);
  const std::string path = replace_all(
      call.output, "%h", replace_all(ReplayHost(recording).system("hostname"), "/", "_"));
  const Report report = replay(recording, source, call.settings).report;
  if (call.redact) recording = redact(recording);
  if (path.empty() || path == "-") {
    print(format_snapshot(recording));
  } else {
    const InterruptGuard guard;
    const int error = save_file(path, format_snapshot(recording));
    if (error != 0) throw Error("cannot write " + path + ": " + error_text(error));
  }
  remark(explain_trouble(report));
  return report.requirements_met ? exit_yes : exit_no;
}

void count_files(std::size_t done, std::size_t total) {
  constexpr std::size_t step = 100;
  if (total <= step || (done % step != 0 && done != total)) return;
  show_progress(done == total ? ""
                              : "comparing " + std::to_string(done) + "/" + std::to_string(total));
}

int run_compare(const Invocation& call) {
  const Comparison comparison = compare_snapshots(call.operands, call.settings, count_files);
  for (const NodeNote& note : comparison.unreadable) remark({note.text});
  print(call.format == "json" ? render_json(comparison) : render_text(comparison));
  if (!comparison.unreadable.empty()) return exit_bad_input;
  return comparison.alike() && comparison.falling_short.empty() ? exit_yes : exit_no;
}

int act(const Invocation& call) {
  if (!call.help.empty()) {
    print(call.help);
    return exit_yes;
  }
  switch (call.action) {
    case Action::run: return run_job(call.settings);
    case Action::env: return run_env(call.settings);
    case Action::flags: return run_flags(call);
    case Action::configure: return run_configure(call);
    case Action::snapshot: return run_snapshot(call);
    case Action::compare: return run_compare(call);
    case Action::check: break;
  }
  return run_check(call);
}

}  // namespace
}  // namespace ibdetect

int main(int argc, char** argv) {
  using namespace ibdetect;
  const Strings words(argv + 1, argv + argc);
  try {
    return act(parse_arguments(words));
  } catch (const std::exception& error) {
    remark({explain(error)});
    // eval discards our exit status, so `env` must fail through its output.
    if (action_named_in(words) == Action::env)
      static_cast<void>(std::fputs(failing_script, stdout));
    return exit_bad_input;
  }
}
