#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "cli/arguments.h"
#include "cli/interrupt.h"
#include "cluster/compare.h"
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
    print_aside((starts_with(line, " ") ? "" : "ib-detect: ") + line + "\n");
}

std::string from_environment(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value == nullptr ? "" : value;
}

/// Calls `probe` so that an interrupt leaves no child or temporary file behind.
template <class Probe>
auto guarded(Probe probe, Options options) {
  const InterruptGuard guard;
  options.cancel = InterruptGuard::flag();
  return probe(options);
}

int run_check(Invocation call) {
  call.options.stop_early = call.quiet;
  const Report report = guarded(detect, call.options);
  if (!call.quiet) {
    const bool terminal = ::isatty(STDOUT_FILENO) != 0;
    const bool colour =
        terminal && from_environment("NO_COLOR").empty() && from_environment("TERM") != "dumb";
    if (terminal && !call.options.replay.empty())
      remark({"replaying " + printable(call.options.replay)});
    print(call.format == "json"     ? render_json(report)
          : call.format == "junit"  ? render_junit(report)
          : call.format == "github" ? render_github(report)
                                    : render_text(report, {colour, call.verbose}));
  }
  return report.outcome == Status::pass   ? exit_yes
         : report.outcome == Status::fail ? exit_no
                                          : exit_unknown;
}

int finish_script(const Report& report, const Script& script) {
  remark(explain_trouble(report));
  remark(script.remarks);
  if (::isatty(STDOUT_FILENO) == 0) {
    print(script.text);
  } else {
    for (const std::string& line : split(script.text, "\n")) print(printable(line) + "\n");
  }
  return report.requirements_met && (script.honours_mode || report.mode != Mode::on) ? exit_yes
                                                                                     : exit_no;
}

int run_env(const Invocation& call) {
  const Report report = guarded(detect, call.options);
  return finish_script(report, render_env(report, from_environment));
}

int run_flags(Invocation call) {
  for (const Check backend : find_project(call.project).backends)
    call.options.with.push_back(backend);
  const Report report = guarded(detect, call.options);
  return finish_script(report, render_flags(call.project, report, from_environment));
}

int run_snapshot(const Invocation& call) {
  const std::string& source = call.options.replay;
  Recording recording =
      source.empty() ? guarded(record_this_machine, call.options) : read_snapshot(source);
  const std::string path = replace_all(
      call.output, "%h", replace_all(ReplayHost(recording).system("hostname"), "/", "_"));
  const Report report = replay(recording, source, call.options);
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
  const Comparison comparison = compare_snapshots(call.files, call.options, show_progress);
  for (const NodeNote& note : comparison.unreadable) remark({printable(note.text)});
  print(call.format == "json" ? render_json(comparison) : render_text(comparison));
  if (!comparison.unreadable.empty()) return exit_bad_input;
  return comparison.alike() && comparison.falling_short.empty() ? exit_yes : exit_no;
}

/// eval discards our exit status, so `env --require` must fail through its output, even where the
/// arguments could not be parsed.
bool guards_a_job(const Strings& words) {
  const auto is_requirement = [](const std::string& word) {
    return starts_with(word, "--req") || starts_with(word, "--min-");
  };
  return has(words, "env") && std::any_of(words.begin(), words.end(), is_requirement);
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
    if (guards_a_job({argv + 1, argv + argc})) static_cast<void>(std::puts("false"));
    return exit_bad_input;
  }
}
