#include "toolchain/trials.h"

#include "toolchain/diagnostics.h"
#include "toolchain/trial_inputs.h"

namespace ibdetect {
namespace {

Command traced(const Trial& trial) {
  Command command = trial.command;
  command.key += " (traced)";
  command.argv.append_range(trial.tracing);
  if (!command.then.empty()) command.then.back().append_range(trial.last_step_tracing);
  return command;
}

/// Whether the run ended in a verdict on files that it read and named. A file that it could not
/// open has no stamp by which to notice its return.
bool is_lasting(const Process& run) {
  if (run.ending != Ending::exited || run.code == 0) return run.succeeded();
  for (const char* words :
       {"No such file", "not found", "Permission denied", "internal compiler"}) {
    if (run.err.contains(words)) return false;
  }
  const Diagnostics said(run, {});
  const bool linker_listed_its_files = run.make_rules.size() > 1;
  return !said.ran_short() &&
         (said.blames_source() || (!said.missing_symbol().empty() && linker_listed_its_files));
}

}  // namespace

Trials::Trials(Host& host, const std::string& folder) : host_(host) {
  if (!folder.empty()) kept_.emplace(folder);
}

void Trials::start(const Trial& trial) {
  if (!kept_) return host_.start(trial.command);
  const auto [entry, is_new] = entries_.try_emplace(trial.command.key);
  if (!is_new) return;
  entry->second = kept_->find(trial.command);
  if (!entry->second) host_.start(traced(trial));
  for (const Command& dry_run : trial.dry_runs) host_.start(dry_run);
}

const Process& Trials::run(const Trial& trial) {
  start(trial);
  if (!kept_) return host_.run(trial.command);
  Plan plan{.command = trial.command.argv, .search_paths = search_paths_of(host_)};
  for (const Strings& step : trial.command.then) plan.command.append_range(step);
  for (const Command& dry_run : trial.dry_runs) {
    const Process& answer = host_.run(dry_run);
    plan.steps += answer.err;
    plan.search_paths += answer.out;
  }
  const std::string circumstances = digest_of({"format 2", plan.steps, plan.search_paths});
  std::optional<KeptResults::Entry>& entry = entries_[trial.command.key];
  if (entry && entry->circumstances == circumstances) return entry->result;

  const Process& run = host_.run(traced(trial));
  const std::size_t list_end = run.err.rfind(end_of_search_list);
  const bool refused_tracing = list_end == std::string::npos || run.err.contains("dependency-file");
  if (run.ending == Ending::exited && run.code != 0 && refused_tracing)
    return host_.run(trial.command);

  entry = {.circumstances = circumstances, .result = run};
  if (refused_tracing) return entry->result;
  entry->result.err.erase(0, list_end + end_of_search_list.size());
  if (host_.run(trial.dry_runs.at(0)).succeeded() && is_lasting(entry->result)) {
    if (const auto inputs = inputs_of(host_, plan, run))
      kept_->keep(trial.command, *entry, *inputs);
  }
  return entry->result;
}

}  // namespace ibdetect
