#include "snapshot/replay.h"

#include <exception>
#include <latch>

#include "checks/verdict.h"
#include "detect/examine.h"
#include "detect/gather.h"
#include "detect/snapshots.h"
#include "host/live_host.h"
#include "ibdetect/detect.h"
#include "snapshot/file.h"
#include "snapshot/parallel.h"
#include "snapshot/recorded_settings.h"
#include "support/path.h"

namespace ibdetect {
namespace {

Settings settings_of(const Recording& recording, const std::string& path, const Settings& given) {
  try {
    return recorded_settings(given, recording);
  } catch (const Error& error) {
    throw Error(path + ": " + error.what());
  }
}

Machine examine_target(const Recording& recording, const std::string& path,
                       const Settings& settings) {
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
      if (lower(name).ends_with(".json") && name[0] != '.') files.push_back(join_path(path, name));
    }
    if (files.size() == before)
      throw Error(path + ": the folder holds no readable *.json snapshot");
  }
  return files;
}

Strings read_snapshots(const Strings& files,
                       const std::function<void(std::size_t, const Recording&)>& use) {
  std::vector<std::exception_ptr> failures(files.size());
  std::vector<char> starved(files.size());  // not of bool, whose elements share their bytes
  const auto read_one = [&](std::size_t at) {
    starved[at] = 0;
    try {
      use(at, read_snapshot(files[at]));
    } catch (const std::bad_alloc&) {
      starved[at] = 1;
    } catch (...) {
      failures[at] = std::current_exception();
    }
  };
  in_parallel(files.size(), read_one);
  Strings errors(files.size());
  // Another file may have held the memory, so each gets a second try on its own.
  for (std::size_t at = 0; at < files.size(); ++at) {
    if (starved[at] != 0) read_one(at);
    if (starved[at] != 0) errors[at] = files[at] + ": there is not enough memory to read it";
    try {
      if (failures[at]) std::rethrow_exception(failures[at]);
    } catch (const Error& error) {
      errors[at] = error.what();
    }
  }
  return errors;
}

Examination replay(const Recording& recording, const std::string& path, const Settings& given) {
  ReplayHost host(recording);
  return examine(host, settings_of(recording, path, given));
}

Examination replay_file(const Settings& given) {
  return replay(read_snapshot(given.replay), given.replay, given);
}

Examination examine_for_targets(LiveHost& host, const Settings& settings) {
  const Strings files = snapshot_paths(settings.target);
  std::vector<Machine> targets(files.size());
  const auto examine_one = [&](std::size_t at, const Recording& recording) {
    targets[at] = examine_target(recording, files[at], settings);
  };
  std::latch targets_read(1);
  const auto wait_for_targets = [&] {
    targets_read.wait();
    return targets;
  };
  Facts facts;
  // The snapshots are read while the compiler runs. An error in one of them is told first.
  std::array<std::exception_ptr, 2> failures;
  in_parallel(failures.size(), [&](std::size_t task) {
    try {
      if (task == 1) {
        facts = gather(host, settings, Hardware::never, wait_for_targets);
        return;
      }
      for (const std::string& error : read_snapshots(files, examine_one)) {
        if (!error.empty()) throw Error(error);
      }
    } catch (...) {
      failures.at(task) = std::current_exception();
      host.give_up();
    }
    if (task == 0) targets_read.count_down();
  });
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
  facts.machines = std::move(targets);
  return judge(settings, std::move(facts));
}

}  // namespace ibdetect
