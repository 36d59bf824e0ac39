#pragma once

#include <array>
#include <string>
#include <unordered_map>
#include <utility>

#include "host/host.h"

namespace ibdetect {

/// Everything that the probes asked of a machine, and what it answered.
struct Recording {
  /// The search settings in force, by flag name.
  std::unordered_map<std::string, std::string> settings;
  std::array<std::unordered_map<std::string, Answer>, query_count> answers;
  std::unordered_map<std::string, Process> runs;

  auto& answers_to(Query query) { return answers.at(static_cast<std::size_t>(query)); }
  [[nodiscard]] const auto& answers_to(Query query) const {
    return answers.at(static_cast<std::size_t>(query));
  }
};

/// Passes questions on to another host and keeps the answers.
class RecordingHost final : public Host {
 public:
  RecordingHost(Host& source, Recording& recording) : source_(source), recording_(recording) {}

  Answer answer(Query query, const std::string& subject) override {
    const auto [entry, added] = recording_.answers_to(query).try_emplace(subject);
    if (added) entry->second = source_.answer(query, subject);
    return entry->second;
  }
  const Process& run(const Command& command) override {
    return recording_.runs[command.key] = source_.run(command);
  }
  void start(const Command& command) override { source_.start(command); }

 private:
  Host& source_;
  Recording& recording_;
};

/// Answers from a recording alone: it reads nothing and runs nothing.
class ReplayHost final : public Host {
 public:
  explicit ReplayHost(const Recording& recording) : recording_(recording) {}

  Answer answer(Query query, const std::string& subject) override {
    const auto& answers = recording_.answers_to(query);
    const auto found = answers.find(subject);
    return found == answers.end() ? Answer{} : found->second;
  }
  const Process& run(const Command& command) override {
    const auto found = recording_.runs.find(command.key);
    return found == recording_.runs.end() ? unrecorded_ : found->second;
  }

 private:
  const Recording& recording_;
  const Process unrecorded_{};
};

}  // namespace ibdetect
