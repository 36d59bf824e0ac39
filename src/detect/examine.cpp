#include "detect/examine.h"

#include "checks/verdict.h"
#include "detect/gather.h"
#include "detect/settings.h"
#include "detect/snapshots.h"
#include "host/live_host.h"
#include "ibdetect/detect.h"

namespace ibdetect {

Examination examine(Host& host, const Settings& settings) {
  return judge(settings, gather(host, settings, Hardware::unless_cross));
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
