#include "ibdetect/detect.h"

#include "detect/examine.h"
#include "detect/gather.h"
#include "detect/recorded.h"
#include "detect/settings.h"
#include "host/live_host.h"
#include "snapshot/file.h"
#include "verdict/verdict.h"

namespace ibdetect {
namespace {

Examination judged(const Settings& settings, Facts facts) {
  Report report = judge(facts, settings);
  return {settings, std::move(facts), std::move(report)};
}

}  // namespace

Examination examine(Host& host, const Settings& settings) {
  return judged(settings, gather(host, settings, Hardware::unless_cross));
}

Examination examine(const Settings& given) {
  if (!given.replay.empty()) {
    if (!given.target.empty()) throw Error("--replay and --target cannot be used together");
    return replay(read_snapshot(given.replay), given.replay, given);
  }
  const Settings settings = resolve_settings(given);
  std::vector<Machine> targets = examine_targets(settings);
  LiveHost host(settings.seconds(), settings.cancel);
  if (targets.empty()) return examine(host, settings);
  Facts facts = gather(host, settings, Hardware::never);
  facts.machines = std::move(targets);
  return judged(settings, std::move(facts));
}

Report detect(const Options& options) {
  Settings settings;
  static_cast<Options&>(settings) = options;
  return examine(settings).report;
}

}  // namespace ibdetect
