#include "probe/proof_keeping_host.h"

#include "probe/link_inputs.h"

namespace ibdetect {
namespace {

// A failed link is run again without the trace, whose words would hide the cause. This mark, kept
// in place of its output, spares later runs the traced attempt.
constexpr std::string_view failed_mark = "failed";

Command revealing(const Command& command) {
  return has(command.argv, "-###") ? command : traced_command(command);
}

}  // namespace

ProofKeepingHost::ProofKeepingHost(Host& live, const std::string& folder)
    : live_(live), kept_(folder) {}

ProofKeepingHost::~ProofKeepingHost() = default;

void ProofKeepingHost::start(const Command& command) {
  if (!command.keepable) return live_.start(command);
  if (results_.count(command.key) != 0) return;
  const std::string* kept = kept_.find(command);
  if (kept != nullptr && *kept != failed_mark) {
    results_[command.key] = {Ending::exited, 0, {}, *kept};
  } else if (kept != nullptr || !names_its_inputs(live_, command.argv)) {
    live_.start(command);
  } else {
    live_.start(revealing(command));
    live_.start(search_dirs_command(command));
  }
}

const Process& ProofKeepingHost::run(const Command& command) {
  if (!command.keepable) return live_.run(command);
  start(command);
  if (const auto known = results_.find(command.key); known != results_.end()) return known->second;
  if (kept_.find(command) == nullptr && names_its_inputs(live_, command.argv))
    return results_[command.key] = run_and_keep(command);
  const Process& result = results_[command.key] = live_.run(command);
  if (result.succeeded()) kept_.forget(command);
  return result;
}

const Process& ProofKeepingHost::run_and_keep(const Command& command) {
  const Process& run = live_.run(revealing(command));
  if (run.ending != Ending::exited) return run;
  if (run.code != 0) {
    kept_.keep(command, std::string(failed_mark), {});
    return live_.run(command);
  }
  if (toolchain_.empty() &&
      !add_toolchain_inputs(live_, live_.run(search_dirs_command(command)), toolchain_)) {
    toolchain_.clear();
    return run;
  }
  Inputs inputs;
  for (const auto& entry : toolchain_) inputs[entry.first];
  if (add_run_inputs(live_, command.argv, run, inputs))
    kept_.keep(command, run.err, std::move(inputs));
  return run;
}

}  // namespace ibdetect
