#include "snapshot/record/record.h"

#include "detect/gather.h"
#include "detect/settings.h"
#include "host/live_host.h"
#include "model/check.h"
#include "snapshot/record/variables.h"
#include "snapshot/recorded_settings.h"

namespace ibdetect {

Recording record(Host& host, const Settings& settings) {
  Recording recording;
  record_settings(settings, recording);
  Settings everything = settings;
  everything.stop_early = false;
  ask_for_every_plan(everything);
  for (const Check check : every_check) {
    if (check != Check::traffic) everything.with.push_back(check);
  }
  RecordingHost recorder(host, recording);
  recorder.system("hostname");
  for (const char* variable : user_variables) recorder.env(variable);
  if (const std::string home = recorder.env("HOME"); home.starts_with('/'))
    recorder.real_path(home);
  gather(recorder, everything, Hardware::always);
  return recording;
}

Recording record_this_machine(const Settings& options) {
  const Settings settings = resolve_settings(options);
  LiveHost host(settings.seconds(), settings.cancel);
  return record(host, settings);
}

}  // namespace ibdetect
