#include "detect/examine.h"

#include "detect/gather.h"
#include "detect/settings.h"
#include "host/live_host.h"
#include "ibdetect/detect.h"
#include "snapshot/machines.h"
#include "verdict/verdict.h"

namespace ibdetect {

Examination examine(Host& host, const Settings& settings) {
  Examination seen{settings, gather(host, settings, Hardware::unless_cross), {}};
  judge(seen.facts, settings, seen.report);
  return seen;
}

Examination examine(const Settings& given) {
  if (!given.replay.empty()) {
    if (!given.target.empty()) throw Error("--replay and --target cannot be used together");
    return replay_file(given);
  }
  const Settings settings = resolve_settings(given);
  LiveHost host(settings.seconds(), settings.cancel);
  return settings.target.empty() ? examine(host, settings) : examine_for_targets(host, settings);
}

}  // namespace ibdetect
