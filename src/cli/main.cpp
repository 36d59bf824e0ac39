#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "cli/arguments.h"
#include "cli/interrupt.h"
#include "cluster/compare.h"
#include "detect/examine.h"
#include "detect/recorded.h"
#include "host/files.h"
#include "ibdetect/detect.h"
#include "plan/projects.h"
#include "render/comparison.h"
#include "render/render.h"
#include "snapshot/file.h"
#include "snapshot/record.h"
#include "snapshot/save_file.h"

namespace ibdetect {
namespace {

constexpr int exit_yes = 0;
constexpr int exit_no = 1;
constexpr int exit_bad_input = 2;
constexpr int exit_unknown = 3;

void print(const std::string& text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw Error("cannot write the output: " + error_text(errno));
  }
}

void print_aside(const std::string& text) { static_cast<void>(std::fputs(text.c_str(), stderr)); }

void remark(const Strings& lines) {
  for (const std::string& line : lines)
    print_aside((starts_with(line, " ") ? "" : "ib-detect: ") + printable(line) + "\n");
}

std::string from_environment(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value == nullptr ? "" : value;
}

/// Calls `probe` so that an interrupt leaves no child or temporary file behind.
template <class Probe>
auto guarded(Probe probe, Settings options, const char* last_words = "") {
  const InterruptGuard guard(last_words);
  options.cancel = InterruptGuard::flag();
  return probe(options);
}

Examination examine_guarded(const Settings& settings, const char* last_words = "") {
  return guarded([](const Settings& given) { return examine(given); }, settings, last_words);
}

int run_check(Invocation call) {
  call.settings.stop_early = call.quiet;
  const Report report = examine_guarded(call.settings).report;
  if (!call.quiet) {
    const bool terminal = ::isatty(STDOUT_FILENO) != 0;
    const bool colour =
        terminal && from_environment("NO_COLOR").empty() && from_environment("TERM") != "dumb";
    if (terminal && !call.settings.replay.empty())
      remark({"replaying " + printable(call.settings.replay)});
    print(call.format == "json"     ? render_json(report)
          : call.format == "junit"  ? render_junit(report)
          : call.format == "github" ? render_github(report)
                                    : render_text(report, {colour, call.verbose}));
  }
  return report.outcome == Status::pass   ? exit_yes
         : report.outcome == Status::fail ? exit_no
                                          : exit_unknown;
}

void print_script(const std::string& text) {
  if (::isatty(STDOUT_FILENO) == 0) return print(text);
  for (const std::string& line : split(text, "\n")) print(printable(line) + "\n");
}

int run_env(Invocation call) {
  call.settings.plan_variables = job_variables();
  const Examination seen = examine_guarded(call.settings, failing_script);
  const JobPlan plan = plan_job(seen);
  remark(explain_trouble(seen.report));
  remark(plan.remarks);
  print_script(render_env(plan));
  return plan.may_start ? exit_yes : exit_no;
}

int run_flags(Invocation call) {
  const Project& project = find_project(call.project);
  for (const Check backend : project.backends()) call.settings.with.push_back(backend);
  call.settings.plan_variables = project.variables();
  call.settings.build.is_cmake = true;
  const Examination seen = examine_guarded(call.settings);
  const BuildPlan plan = plan_build(project, seen);
  remark(explain_trouble(seen.report));
  remark(plan.remarks);
  remark(plan.warnings);
  print_script(render_flags(plan));
  return plan.succeeds ? exit_yes : exit_no;
}

int run_snapshot(const Invocation& call) {
  const std::string& source = call.settings.replay;
  Recording recording =
      source.empty() ? guarded(record_this_machine, call.settings) : read_snapshot(source);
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

int run_compare(const Invocation& call) {
  const bool terminal = ::isatty(STDERR_FILENO) != 0;
  const auto show_progress = [terminal](std::size_t done, std::size_t total) {
    constexpr std::size_t step = 100;
    if (!terminal || total <= step || (done % step != 0 && done != total)) return;
    print_aside(done == total
                    ? "\r\033[K"
                    : "\rcomparing " + std::to_string(done) + "/" + std::to_string(total));
  };
  const Comparison comparison = compare_snapshots(call.files, call.settings, show_progress);
  for (const NodeNote& note : comparison.unreadable) remark({printable(note.text)});
  print(call.format == "json" ? render_json(comparison) : render_text(comparison));
  if (!comparison.unreadable.empty()) return exit_bad_input;
  return comparison.alike() && comparison.falling_short.empty() ? exit_yes : exit_no;
}

/// Goes by the words alone, because `env` must fail through its output even if they do not parse.
bool is_env_command(const Strings& words) {
  const Strings commands = {"check", "env", "flags", "snapshot", "compare"};
  const auto command =
      std::find_first_of(words.begin(), words.end(), commands.begin(), commands.end());
  return command != words.end() && *command == "env";
}

int run(const Invocation& call) {
  if (call.command == "check") return run_check(call);
  if (call.command == "env") return run_env(call);
  if (call.command == "flags") return run_flags(call);
  if (call.command == "snapshot") return run_snapshot(call);
  if (call.command == "compare") return run_compare(call);
  print(call.help);
  return exit_yes;
}

}  // namespace
}  // namespace ibdetect

int main(int argc, char** argv) {
  using namespace ibdetect;
  try {
    return run(parse_arguments(argc, argv));
  } catch (const std::exception& error) {
    remark({printable(error.what())});
    if (is_env_command({argv + 1, argv + argc}))
      static_cast<void>(std::fputs(failing_script, stdout));
    return exit_bad_input;
  }
}
