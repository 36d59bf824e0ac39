#include "entry_points.h"

#include <sys/mman.h>

#include "detect/examine.h"
#include "host/descriptor.h"
#include "host/files.h"
#include "ibdetect/detect.h"
#include "machine_text.h"
#include "properties.h"
#include "render/render.h"
#include "snapshot/file.h"
#include "snapshot/record/record.h"
#include "snapshot/record/variables.h"
#include "snapshot/replay.h"

namespace ibdetect::fuzz {
namespace {

Settings asking_everything() {
  Settings settings;
  ask_for_every_plan(settings);
  settings.with = {Check::gloo, Check::cuda, Check::rocm, Check::ipu, Check::gpudirect};
  return settings;
}

/// An input's length picks the circumstances, so that the input itself stays plain text.
Settings question_for(std::size_t length) {
  Settings settings;
  ask_for_every_plan(settings);
  settings.purpose = Purpose::env;
  if (length % 5 == 1) settings.mode = Mode::on;
  if (length % 5 == 2) settings.mode = Mode::off;
  if (length % 3 != 0) settings.require = {Check::port};
  if (length % 3 == 2) {
    settings.min_ports = 2;
    settings.min_rate = 100;
  }
  return settings;
}

Ending ending_for(std::size_t length) {
  constexpr std::array rare = {Ending::signalled, Ending::timed_out, Ending::flooded};
  return length % 17 < rare.size() ? rare.at(length % 17) : Ending::exited;
}

/// The real reader works in pieces of 64 KiB, so the input is laid across the first boundary.
void require_lines_are_found(std::string_view input) {
  input = input.substr(0, 16384);
  const Descriptor file(::memfd_create("header", MFD_CLOEXEC));
  require(::lseek(file.get(), static_cast<off_t>(65535 - input.size() / 2), SEEK_SET) > 0 &&
              ::write(file.get(), "\n", 1) == 1 &&
              ::write(file.get(), input.data(), input.size()) == static_cast<ssize_t>(input.size()),
          "the test can write its file");
  const Strings needles = {"VERSION", "MAJOR"};
  const Answer found = matching_lines("/proc/self/fd/" + std::to_string(file.get()), needles);
  require(found.text == lines_holding(input, needles), "every matching line is read", found.text);
}

void require_bytes_survive(const std::string& bytes) {
  Recording recording;
  recording.settings[bytes] = bytes;
  recording.answers_to(Query::text)[bytes] = {Outcome::ok, bytes};
  recording.runs[bytes] = {Ending::exited, 0, bytes, bytes};
  Recording copy = parse_snapshot(format_snapshot(recording));
  require(copy.settings == recording.settings && copy.answers_to(Query::text)[bytes].ok() &&
              copy.answers_to(Query::text)[bytes].text == bytes && copy.runs[bytes].out == bytes &&
              copy.runs[bytes].err == bytes,
          "a snapshot keeps any bytes");
}

/// Empty if the step refused its input, which it may do only with an Error that says why.
template <class Step>
auto unless_refused(Step step) -> std::optional<decltype(step())> {
  try {
    return step();
  } catch (const Error& error) {
    require(*error.what() != '\0', "an error names its cause");
    return std::nullopt;
  }
}

/// Fills the gaps, so that a short snapshot reaches as far as a full one.
Recording completed(Recording recording) {
  static const Recording whole = [] {
    FakeMachine machine;
    equip(machine);
    return record(machine, {});
  }();
  for (std::size_t query = 0; query < query_count; ++query) {
    const auto& answers = whole.answers.at(query);
    recording.answers.at(query).insert(answers.begin(), answers.end());
  }
  recording.runs.insert(whole.runs.begin(), whole.runs.end());
  return recording;
}

void require_redaction_keeps(const Recording& recording, const Report& report) {
  const auto redacted = unless_refused([&] { return redact(recording); });
  if (!redacted) return;
  const Report again = replay(*redacted, "redacted", asking_everything()).report;
  for (const auto& [check, result] : report.checks)
    require(again.status(check) == result.status, "redaction keeps the verdict", to_string(check));
  require(again.enabled == report.enabled, "redaction keeps the decision");
}

}  // namespace

void fuzz_devinfo(std::string_view input) {
  const Process run{ending_for(input.size()), input.size() % 2 == 0 ? 0 : 11,
                    std::string(input.substr(0, input.find('\f'))),
                    std::string(after(input, "\f"))};
  FakeMachine machine;
  equip(machine);
  machine.runs["devinfo"] = run;
  Settings settings = question_for(input.size());
  const Examination seen = examine(machine, settings);
  const Report& report = seen.report;
  require_sound(seen);

  const Status device = report.status(Check::device);
  require(run.ending == Ending::exited || device != Status::fail,
          "a tool that did not finish never means that there is no device");
  require(device != Status::pass || run.out.contains("hca_id"), "no device is made up");
  settings.stop_early = true;
  require(examine(machine, settings).report.outcome == report.outcome,
          "--quiet gives the same outcome");
}

void fuzz_files(std::string_view input) {
  FakeMachine machine;
  equip(machine);
  change(machine, input);
  const Examination seen = examine(machine, asking_everything());
  require_sound(seen);
  const std::string replayed =
      render_json(replay(record(machine, {}), "", asking_everything()).report);
  require(replayed == render_json(seen.report), "a replay gives the live report", replayed);
  require_lines_are_found(input);
}

void fuzz_snapshot(std::string_view input) {
  const std::string text(input);
  require_bytes_survive(text);
  const auto parsed = unless_refused([&] { return parse_snapshot(text); });
  if (!parsed) return;
  const std::string written = format_snapshot(*parsed);
  require(format_snapshot(parse_snapshot(written)) == written, "a snapshot is stable", written);

  const Recording recording = text.size() % 4 == 0 ? *parsed : completed(*parsed);
  const auto seen = unless_refused([&] { return replay(recording, "", asking_everything()); });
  if (!seen) return;
  require_sound(*seen);
  require_redaction_keeps(recording, seen->report);
}

}  // namespace ibdetect::fuzz
