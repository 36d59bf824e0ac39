#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ibdetect/report.h"

namespace ibdetect {

/// What a finding does beyond the report, unless its severity is `info`.
enum class Effect {
  none,
  warns_builds,   ///< CMake warns of it, and `flags` prints it on standard error
  stops_backend,  ///< the same, and the switches of its backend are turned off
  warns_jobs,     ///< `run` and `env` print it on standard error
};

/// When a finding says only that something is not there. It is then lowered to `info`, unless
/// somebody asked for that thing.
enum class Absence { never, without_rdma, always };

/// A kind of finding. Each check declares its own in the namespace `code`, and docs/findings.md
/// says what each means.
struct Code {
  std::string_view name;  ///< public, so it never changes
  Effect effect = Effect::none;
  Absence absence = Absence::never;
};

namespace code {
inline constexpr Code not_recorded{.name = "not-recorded"};
}

/// A finding, with what the report does not show.
struct Note : Finding {
  Code kind;

  [[nodiscard]] std::string text() const { return message + ". Fix: " + fix; }
  [[nodiscard]] Effect effect() const {
    return severity == Severity::info ? Effect::none : kind.effect;
  }
};

/// What a judge makes of one check's facts.
struct Judgement {
  Status status = Status::pass;
  std::string summary = {};  ///< a clause that can stand in the report's reason
  std::vector<Note> notes = {};

  void note(Severity severity, const Code& kind, std::string message, std::string fix) {
    Note& added = notes.emplace_back();
    added.code = kind.name;
    added.severity = severity;
    added.message = std::move(message);
    added.fix = std::move(fix);
    added.kind = kind;
  }
  /// Sets the status and explains it. The first cause given becomes the summary.
  void conclude(Status result, const Code& kind, const std::string& cause, std::string fix) {
    if (status == Status::pass) summary = cause;
    status = std::max(status, result);
    note(result == Status::fail ? Severity::error : Severity::warning, kind, cause, std::move(fix));
  }
  /// Fails the check if `is_decisive`, and is otherwise a note of the given severity.
  void report(bool is_decisive, Severity severity, const Code& kind, const std::string& cause,
              std::string fix) {
    if (is_decisive) return conclude(Status::fail, kind, cause, std::move(fix));
    note(severity, kind, cause, std::move(fix));
  }
  void conclude_unrecorded(const std::string& what) {
    conclude(Status::unknown, code::not_recorded, what + " was not recorded, or could not be read",
             "Run ib-detect on that machine again; for a snapshot, record a new one.");
  }
};

}  // namespace ibdetect
