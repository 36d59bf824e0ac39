#include "cluster/compare.h"

#include <mutex>

#include "checks/backend/backend.h"
#include "cluster/network_node.h"
#include "ibdetect/detect.h"
#include "model/check.h"
#include "snapshot/recorded_settings.h"
#include "snapshot/replay.h"
#include "support/path.h"

namespace ibdetect {
namespace {

struct Node {
  std::string file;
  std::string host;
  const Profile* profile = nullptr;  ///< null if the file could not be read
  std::string shortfall;
  NetworkNode network;
};

/// The first cause: a port fails for want of a device. In mode off that check has no result of its
/// own, and its findings say why.
std::string reason_for(const Report& report, Check check) {
  for (const auto& [cause, result] : report.checks) {
    if (cause == check || !rests_on(check, cause) || result.status == Status::pass) continue;
    if (result.status != Status::skipped) return result.summary;
    for (const Finding& finding : report.findings) {
      if (finding.check == cause && finding.severity == Severity::error) return finding.message;
    }
  }
  return report.checks.at(check).summary;
}

std::string shortfall(const Report& report) {
  Strings unmet;
  for (const auto& [check, result] : report.checks) {
    if (report.requirements_met || !result.deciding || result.status == Status::pass) continue;
    unmet.push_back(to_string(check) + (": " + reason_for(report, check)));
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
    if (lower(name).ends_with(".json")) name.resize(name.size() - 5);
    if (uses["host " + node.host] == 1 && !name.contains(node.host)) name += " (" + node.host + ")";
    names.push_back(name);
  }
  return names;
}

Strings list_files(const Strings& paths, Comparison& comparison) {
  Strings files;
  for (const std::string& path : paths) {
    try {
      files.append_range(snapshot_paths({path}));
    } catch (const Error& error) {
      comparison.unreadable.push_back({name_of(path), path, error.what()});
    }
  }
  return files;
}

Settings question_for_each(const Settings& options) {
  Settings question = options;
  question.mode = options.mode.value_or(Mode::automatic);
  question.with.append_range(every_backend());
  for (const Check check : {Check::traffic, Check::gpudirect, Check::fabric})
    question.with.push_back(check);
  recorded_settings(question, {});  // a bad option is nobody's file's fault
  return question;
}

}  // namespace

Comparison compare_snapshots(const Strings& paths, const Settings& options,
                             const Progress& progress) {
  const Settings question = question_for_each(options);
  Comparison comparison;
  const Strings files = list_files(paths, comparison);
  std::vector<Node> nodes(files.size());
  for (std::size_t at = 0; at < files.size(); ++at) nodes[at].file = files[at];

  std::map<Profile, Strings> names_by_profile;
  std::mutex mutex;
  std::size_t done = 0;
  const Strings errors = read_snapshots(files, [&](std::size_t at, const Recording& recording) {
    Node& node = nodes[at];
    const Examination examination = replay(recording, node.file, question);
    node.host = excerpt(ReplayHost(recording).system("hostname"));
    node.shortfall = shortfall(examination.report);
    node.network = network_node(examination, node.host);
    Profile profile = profile_of(examination);
    const std::scoped_lock lock(mutex);
    node.profile = &names_by_profile.try_emplace(std::move(profile)).first->first;
    progress(++done, files.size());
  });
  if (done < files.size()) progress(files.size(), files.size());

  const Strings names = name_nodes(nodes);
  NetworkNodes network;
  for (std::size_t at = 0; at < nodes.size(); ++at) {
    Node& node = nodes[at];
    if (node.profile == nullptr) {
      comparison.unreadable.push_back({names[at], node.file, errors[at]});
      continue;
    }
    names_by_profile.at(*node.profile).push_back(names[at]);
    if (!node.shortfall.empty())
      comparison.falling_short.push_back({names[at], node.file, node.shortfall});
    network.emplace_back(std::move(node.network)).name = names[at];
  }
  comparison.groups = group_machines(names_by_profile);
  comparison.network = judge_network(network);
  return comparison;
}

}  // namespace ibdetect
