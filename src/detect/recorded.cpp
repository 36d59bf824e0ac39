#include "detect/recorded.h"

#include "detect/gather.h"
#include "detect/settings.h"
#include "host/live_host.h"
#include "ibdetect/detect.h"
#include "snapshot/file.h"
#include "support/path.h"

#include "detect/examine.h"

namespace ibdetect {
namespace {

Settings settings_of(const Recording& recording, const std::string& path, const Settings& given) {
  try {
    return recorded_settings(given, recording);
  } catch (const Error& error) {
    throw Error(path + ": " + error.what());
  }
}

Machine examine_target(const std::string& path, const Settings& settings) {
  const Recording recording = read_snapshot(path);
  Settings question = settings;
  question.mode = Mode::automatic;
  question.stop_early = false;
  ReplayHost host(recording);
  Machine machine = std::move(
      gather(host, settings_of(recording, path, question), Hardware::always).machines.at(0));
  machine.label = or_else(name_of(path), path);
  return machine;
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

Examination replay(const Recording& recording, const std::string& path, const Settings& given) {
  ReplayHost host(recording);
  return examine(host, settings_of(recording, path, given));
}

std::vector<Machine> examine_targets(const Settings& settings) {
  std::vector<Machine> targets;
  for (const std::string& path : snapshot_paths(settings.target))
    targets.push_back(examine_target(path, settings));
  return targets;
}

}  // namespace ibdetect
