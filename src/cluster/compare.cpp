#include "cluster/compare.h"

#include <future>
#include <mutex>
#include <thread>

#include "detect/recorded.h"
#include "detect/settings.h"
#include "ibdetect/detect.h"
#include "model/checks.h"
#include "snapshot/file.h"
#include "support/path.h"

namespace ibdetect {
namespace {

struct Node {
  std::string file;
  std::string host;
  const Profile* profile = nullptr;  ///< null if the file could not be read
  std::string trouble;               ///< why not, or what the machine falls short of
};

std::string shortfall(const Report& report) {
  Strings unmet;
  for (const auto& [check, result] : report.checks) {
    if (report.requirements_met || !result.deciding || result.status == Status::pass) continue;
    const bool blames_device = check == Check::port && !report.passed(Check::device);
    unmet.push_back(to_string(check) +
                    (": " + (blames_device ? report.checks.at(Check::device) : result).summary));
  }
  return join(unmet, "; ");
}

/// Each machine goes by its file's name, and by its host name too where that says more.
Strings name_nodes(const std::vector<Node>& nodes) {
  std::map<std::string, int> uses;
  for (const Node& node : nodes) {
    ++uses["file " + name_of(node.file)];
    ++uses["host " + node.host];
  }
  Strings names;
  for (const Node& node : nodes) {
    std::string name = uses["file " + name_of(node.file)] > 1 ? node.file : name_of(node.file);
    if (ends_with(lower(name), ".json")) name.resize(name.size() - 5);
    if (uses["host " + node.host] == 1 && !contains(name, node.host))
      name += " (" + node.host + ")";
    names.push_back(name);
  }
  return names;
}

std::vector<Node> list_nodes(const Strings& paths, Comparison& comparison) {
  std::vector<Node> nodes;
  for (const std::string& path : paths) {
    try {
      for (const std::string& file : snapshot_paths({path}))
        nodes.push_back({file, {}, nullptr, {}});
    } catch (const Error& error) {
      comparison.unreadable.push_back({name_of(path), path, error.what()});
    }
  }
  return nodes;
}

}  // namespace

Comparison compare_snapshots(const Strings& paths, const Settings& options,
                             const Progress& progress) {
  Settings question = options;
  question.mode = options.mode.value_or(Mode::automatic);
  for (const BackendInfo& backend : backend_table) question.with.push_back(backend.check);
  recorded_settings(question, {});  // a bad option is nobody's file's fault

  Comparison comparison;
  std::vector<Node> nodes = list_nodes(paths, comparison);
  std::map<Profile, Strings> names_by_profile;
  std::mutex mutex;
  std::size_t done = 0;
  std::atomic<std::size_t> next{0};
  const auto work = [&] {
    for (std::size_t at = next++; at < nodes.size(); at = next++) {
      Node& node = nodes[at];
      std::optional<Profile> profile;
      try {
        const Recording recording = read_snapshot(node.file);
        const Report report = replay(recording, node.file, question).report;
        node.host = excerpt(ReplayHost(recording).system("hostname"));
        node.trouble = shortfall(report);
        profile = profile_of(report);
      } catch (const Error& error) {
        node.trouble = error.what();
      }
      const std::lock_guard lock(mutex);
      if (profile) node.profile = &names_by_profile.try_emplace(std::move(*profile)).first->first;
      progress(++done, nodes.size());
    }
  };
  constexpr std::size_t most_threads = 8;
  std::vector<std::future<void>> helpers(
      std::clamp<std::size_t>(
          std::min<std::size_t>(std::thread::hardware_concurrency(), nodes.size()), 1,
          most_threads) -
      1);
  for (auto& helper : helpers) helper = std::async(work);
  work();
  for (auto& helper : helpers) helper.get();

  const Strings names = name_nodes(nodes);
  for (std::size_t at = 0; at < nodes.size(); ++at) {
    const Node& node = nodes[at];
    if (node.profile != nullptr) names_by_profile.at(*node.profile).push_back(names[at]);
    if (node.trouble.empty()) continue;
    (node.profile == nullptr ? comparison.unreadable : comparison.falling_short)
        .push_back({names[at], node.file, node.trouble});
  }
  comparison.groups = group_machines(names_by_profile);
  return comparison;
}

}  // namespace ibdetect
