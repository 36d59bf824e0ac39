#include "ibdetect/detect.h"

#include "detect/gather.h"
#include "detect/recorded.h"
#include "detect/settings.h"
#include "host/live_host.h"
#include "snapshot/file.h"
#include "verdict/verdict.h"

namespace ibdetect {

Report detect(const Options& options) {
  if (!options.replay.empty()) {
    if (!options.target.empty()) throw Error("--replay and --target cannot be used together");
    return replay(read_snapshot(options.replay), options.replay, options);
  }
  const Settings settings = resolve_settings(options);
  std::vector<Machine> targets;
  for (const std::string& path : snapshot_paths(settings.target)) {
    targets.push_back(examine_target(path, settings));
  }
  LiveHost host(settings.seconds(), settings.cancel);
  Facts facts = gather(host, settings, targets.empty() ? Hardware::unless_cross : Hardware::never);
  if (!targets.empty()) facts.machines = std::move(targets);
  return judge(facts, settings);
}

}  // namespace ibdetect
