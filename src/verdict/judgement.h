#pragma once

#include <string>
#include <utility>
#include <vector>

#include "model/checks.h"
#include "model/facts.h"
#include "model/findings.h"

// One pure function for each check, from facts to a status and its findings.
namespace ibdetect {

struct Toolkit;
struct GpuFacts;

struct Judgement {
  Status status = Status::pass;
  std::string summary;  ///< a clause that can stand in the report's reason
  std::vector<Finding> findings;

  void note(Severity severity, Code code, std::string message, std::string fix) {
    findings.push_back(
        {Check::build, code_name(code), severity, std::move(message), std::move(fix)});
  }
  /// Sets the status and explains it. The first cause given becomes the summary.
  void conclude(Status result, Code code, const std::string& cause, std::string fix) {
    if (status == Status::pass) summary = cause;
    if (status < result) status = result;
    note(result == Status::fail ? Severity::error : Severity::warning, code, cause, std::move(fix));
  }
  /// Fails the check if `is_decisive`, and is otherwise a note of the given severity.
  void report(bool is_decisive, Severity severity, Code code, const std::string& cause,
              std::string fix) {
    if (is_decisive) return conclude(Status::fail, code, cause, std::move(fix));
    note(severity, code, cause, std::move(fix));
  }
  void conclude_unrecorded(const std::string& what) {
    conclude(Status::unknown, Code::not_recorded, what + " was not recorded, or could not be read",
             "Run ib-detect on that machine again; for a snapshot, record a new one.");
  }
};

// The judge of each subject in checks.def. A machine is one where the job may run.
// A backend's judge adds its hardware and architectures to `backend`.
namespace judge_of {
using software = Judgement(const Facts& facts, const Settings& settings);
using machine = Judgement(const Facts& facts, const Machine& machine, const Settings& settings);
using backend = void(const Toolkit& toolkit, const Facts& facts, Backend& backend,
                     Judgement& judgement);
}  // namespace judge_of

#define IBDETECT_CHECK(name, subject, ...) judge_of::subject judge_##name;
#include "ibdetect/checks.def"

/// Judges the toolkit, which is the same work for every backend, and calls its own judge.
Judgement judge_backend(Check check, judge_of::backend* own_judge, const Facts& facts,
                        Report& report);
/// The part of judge_device() that concerns the machine alone.
Judgement judge_listed_devices(const Machine& machine);

/// Adds the search, the devices and the rest that a report shows and no build reads.
void add_details(const Facts& facts, const Settings& settings, Report& report);
std::map<Check, Part> list_companions(const BuildFacts& build);
std::vector<GpuRoute> route_gpus(const Machine& machine);

/// Says why each device that the kernel has is missing from ibv_devinfo's list. With
/// `is_decisive`, no usable device is left, and each cause fails the check.
void explain_missing_devices(const Machine& machine, bool is_decisive, Judgement& judgement);
/// Warns when the job would load another libibverbs than the one linked, or none.
void compare_runtime_library(const Facts& facts, const Machine& machine, Judgement& judgement);

/// Adds one vendor's GPUs and driver to the backend, and returns the architectures to cover: none
/// if any is unknown.
Strings collect_gpus(const Facts& facts, GpuFacts Machine::*vendor, Backend& backend,
                     Judgement& judgement);

}  // namespace ibdetect
