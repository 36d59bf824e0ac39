#pragma once

#include <string>
#include <utility>
#include <vector>

#include "model/facts.h"

// One pure function for each check, from facts to a status and its findings.
namespace ibdetect {

struct Judgement {
  Status status = Status::pass;
  std::string summary;  ///< a clause that can stand in the report's reason
  std::vector<Finding> findings;

  void note(Severity severity, const std::string& code, std::string message, std::string fix) {
    findings.push_back({Check::build, code, severity, std::move(message), std::move(fix)});
  }
  /// Sets the status and explains it. The first cause given becomes the summary.
  void conclude(Status result, const std::string& code, const std::string& cause, std::string fix) {
    if (status == Status::pass) summary = cause;
    if (status < result) status = result;
    note(result == Status::fail ? Severity::error : Severity::warning, code, cause, std::move(fix));
  }
  /// Fails the check if `is_decisive`, and is otherwise a note of the given severity.
  void report(bool is_decisive, Severity severity, const std::string& code,
              const std::string& cause, std::string fix) {
    if (is_decisive) return conclude(Status::fail, code, cause, std::move(fix));
    note(severity, code, cause, std::move(fix));
  }
  void conclude_unrecorded(const std::string& what) {
    conclude(Status::unknown, "not-recorded", what + " was not recorded, or could not be read",
             "Run ib-detect on that machine again; for a snapshot, record a new one.");
  }
};

Judgement judge_build(const Facts& facts, const Settings& settings);
std::vector<SearchStep> describe_search(const BuildFacts& build);
Judgement judge_gloo(const Facts& facts);
/// Fills in `backend`, including its architectures and hardware.
Judgement judge_backend(Check check, const Facts& facts, Backend& backend);

// These judge one machine where the job may run.
Judgement judge_device(const Machine& machine);
Judgement judge_port(const Machine& machine, const Settings& settings);
Judgement judge_traffic(const Machine& machine, const Settings& settings);
Judgement judge_gpudirect(const Machine& machine);
std::vector<GpuRoute> route_gpus(const Machine& machine);

/// Says why each device that the kernel has is missing from ibv_devinfo's list. With
/// `is_decisive`, no usable device is left, and each cause fails the check.
void explain_missing_devices(const Machine& machine, bool is_decisive, Judgement& judgement);
/// Warns when the job would load another libibverbs than the one linked, or none.
void compare_runtime_library(const Facts& facts, const Machine& machine, Judgement& judgement);

// The parts of judge_backend() that differ.
void judge_cuda(const Toolkit& toolkit, const Facts& facts, Backend& cuda, Judgement& judgement);
void judge_rocm(const Toolkit& toolkit, const Facts& facts, Backend& rocm, Judgement& judgement);
void judge_ipu(const Toolkit& toolkit, const Facts& facts, Backend& ipu, Judgement& judgement);
/// Adds one vendor's GPUs and driver to the backend, and returns the architectures to cover: none
/// if any is unknown.
Strings collect_gpus(const Facts& facts, GpuFacts Machine::*vendor, Backend& backend,
                     Judgement& judgement);

}  // namespace ibdetect
