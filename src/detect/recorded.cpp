#include "detect/recorded.h"

#include "detect/gather.h"
#include "detect/settings.h"
#include "host/live_host.h"
#include "ibdetect/detect.h"
#include "snapshot/file.h"
#include "support/path.h"
#include "verdict/verdict.h"

namespace ibdetect {
namespace {

Settings settings_of(const Recording& recording, const std::string& path, const Options& options) {
  try {
    return recorded_settings(options, recording);
  } catch (const Error& error) {
    throw Error(path + ": " + error.what());
  }
}

}  // namespace

Strings snapshot_paths(const Strings& paths) {
  LiveHost host(0, nullptr);
  Strings files;
  for (const std::string& path : paths) {
    if (!host.is_dir(path)) {
      files.push_back(path);
      continue;
    }
    const std::size_t before = files.size();
    for (const std::string& name : host.list(path)) {
      if (ends_with(lower(name), ".json") && name[0] != '.') files.push_back(join_path(path, name));
    }
    if (files.size() == before)
      throw Error(path + ": the folder holds no readable *.json snapshot");
  }
  return files;
}

Report replay(const Recording& recording, const std::string& path, const Options& options) {
  const Settings settings = settings_of(recording, path, options);
  ReplayHost host(recording);
  return judge(gather(host, settings, Hardware::unless_cross), settings);
}

Machine examine_target(const std::string& path, const Settings& settings) {
  const Recording recording = read_snapshot(path);
  Options question = settings;
  question.mode = Mode::automatic;
  question.stop_early = false;
  ReplayHost host(recording);
  Machine machine = std::move(
      gather(host, settings_of(recording, path, question), Hardware::always).machines.at(0));
  machine.label = or_else(name_of(path), path);
  return machine;
}

}  // namespace ibdetect
