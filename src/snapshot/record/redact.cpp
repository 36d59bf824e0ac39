#include "snapshot/record/record.h"

#include <functional>

#include "checks/verdict.h"
#include "detect/gather.h"
#include "ibdetect/detect.h"
#include "model/check.h"
#include "snapshot/record/public_words.h"
#include "snapshot/record/redaction.h"
#include "snapshot/record/variables.h"
#include "snapshot/recorded_settings.h"
#include "support/path.h"

namespace ibdetect {
namespace {

/// Replays a recording, and notes the questions to which it has no answer.
class NotingHost final : public Host {
 public:
  explicit NotingHost(const Recording& recording) : replay_(recording) {}

  Answer answer(Query query, const std::string& subject) override {
    Answer result = replay_.answer(query, subject);
    if (result.outcome == Outcome::unrecorded) unanswered.push_back(subject);
    return result;
  }
  const Process& run(const Command& command) override {
    const Process& result = replay_.run(command);
    if (result.ending == Ending::unrecorded) unanswered.push_back(command.key);
    return result;
  }

  Strings unanswered;

 private:
  ReplayHost replay_;
};

struct Reading {
  Strings verdict;  ///< what redaction must leave alone
  Strings unanswered;
};

std::string figure(std::optional<double> value) { return value ? format_decimal(*value) : "none"; }

void describe_hardware(const Report& report, Strings& verdict) {
  for (const Device& device : report.devices) {
    verdict.push_back("a device of kind " + device.kind);
    for (const Port& port : device.ports) {
      const bool is_selected = report.selected && report.selected->device == device.name &&
                               report.selected->port == port.number;
      verdict.push_back(
          join({is_selected ? "the selected port:" : "a port:", port.state, port.link_layer,
                figure(port.gid_index), figure(port.mtu), figure(port.rate_gbps), port.passed_over},
               " "));
    }
  }
  for (const auto& [check, backend] : report.backends) {
    verdict.push_back(join({to_string(check), backend.version, join(backend.architectures, " "),
                            count_of(backend.devices.size(), "device")},
                           " "));
  }
}

void describe_subnets(const Machine& machine, Strings& verdict) {
  for (const DeviceFacts& device : machine.get<DevinfoFacts>().devices) {
    for (const PortFacts& port : device.ports) {
      for (const Gid& gid : port.gids) {
        verdict.push_back("a subnet of " + std::to_string(gid.subnet ? gid.subnet->bits : 0) +
                          (gid.has_gateway ? " bits, with a gateway" : " bits"));
      }
    }
  }
}

Reading read_back(const Recording& recording) {
  Settings everything;
  everything.with.assign_range(every_check);
  ask_for_every_plan(everything);
  const Settings settings = recorded_settings(everything, recording);
  NotingHost host(recording);
  const Facts facts = gather(host, settings, Hardware::always);
  const Report report = judge(settings, facts).report;
  Strings verdict;
  for (const auto& [check, result] : report.checks)
    verdict.push_back(to_string(check) + std::string(": ") + to_string(result.status));
  for (const Finding& finding : report.findings) verdict.push_back("the finding " + finding.code);
  describe_hardware(report, verdict);
  for (const Machine& machine : facts.machines) describe_subnets(machine, verdict);
  return {verdict, std::move(host.unanswered)};
}

/// A question that the probes put to a redacted recording is made of their own words and of
/// redacted answers, so all of it is public. Returns whether any of its words is new.
bool learn_words(const Strings& questions, Words& learned) {
  TextRedactor redactor(learned);
  for (const std::string& question : questions) redactor.line(question);
  const std::size_t before = learned.size();
  for (const std::string& word : redactor.hidden_words()) learned.insert(word);
  return learned.size() > before;
}

/// A name such as gpu-node is made of public words, and is still private.
void rename_host(const std::string& name, TextRedactor& redactor) {
  for (const std::string& part : {name, name.substr(0, name.find('.'))}) {
    const bool has_letter = std::ranges::any_of(part, is_letter);
    if (has_letter && !is_public_word(part))
      redactor.replace_name(part, std::string(redacted_host));
  }
}

/// Hides a name that public words may spell. It is left out if the probes need that name.
using Renaming = std::function<void(TextRedactor&)>;

/// The user's home folder as HOME spells it and as it resolves, up to the part that is a name.
Strings home_folders(Host& host) {
  Strings folders;
  for (const std::string& home : {host.env("HOME"), host.real_path(host.env("HOME"))}) {
    if (!home.starts_with('/')) continue;
    std::string folder = tidy_path(home);
    if (lower(name_of(folder)) == "home") folder = parent_of(folder);
    if (folder != "/" && folder != "/root") add_once(folders, folder);
  }
  return folders;
}

/// The public words in the user's names. Redaction replaces the others anyway.
Strings user_words(Host& host) {
  constexpr std::size_t most_words = 8;  // each can cost a replay
  Strings names;
  for (const char* variable : user_variables) names.push_back(host.env(variable));
  for (const std::string& folder : home_folders(host)) names.push_back(name_of(folder));
  Strings words;
  for (const std::string& word : split(lower(join(names, " ")), " .-_@+\\")) {
    if (word.size() > 1 && word != "root" && is_public_word(word) && words.size() < most_words)
      add_once(words, word);
  }
  return words;
}

std::vector<Renaming> renamings_for(const Recording& recording) {
  ReplayHost host(recording);
  std::vector<Renaming> renamings = {
      [name = host.system("hostname")](TextRedactor& redactor) { rename_host(name, redactor); }};
  for (const std::string& word : user_words(host))
    renamings.emplace_back([word](TextRedactor& redactor) { redactor.hide_word(word); });
  // The home of a user named nvidia goes, although that word must stay elsewhere.
  for (const std::string& folder : home_folders(host)) {
    renamings.emplace_back([folder](TextRedactor& redactor) {
      const std::string parent = name_of(parent_of(folder)) + "/";
      const std::string public_parent = redactor.line(parent);
      redactor.replace_name(parent + name_of(folder),
                            public_parent + redactor.alias(name_of(folder)));
    });
  }
  return renamings;
}

/// Redacts one recording in several ways, and keeps what it learns of the probes' words.
class Attempts {
 public:
  explicit Attempts(const Recording& recording)
      : recording_(recording), original_(read_back(recording)) {
    Recording own;
    record_settings({}, own);
    for (const auto& setting : own.settings) learn_words({setting.first}, learned_);
  }

  /// Empty if the result would lose an answer or change the verdict.
  std::optional<Recording> redact_with(const std::vector<Renaming>& renamings) {
    constexpr int most_rounds = 16;
    for (int round = 0; round < most_rounds; ++round) {
      TextRedactor redactor(learned_);
      for (const Renaming& rename : renamings) rename(redactor);
      Recording redacted = replace_private(recording_, redactor);
      last_ = read_back(redacted);
      const bool lost_answers = last_.unanswered.size() > original_.unanswered.size();
      if (lost_answers && learn_words(last_.unanswered, learned_)) continue;
      if (!lost_answers && last_.verdict == original_.verdict) return redacted;
      break;
    }
    return std::nullopt;
  }

  [[noreturn]] void throw_last_change() const {
    const auto changed = std::ranges::mismatch(original_.verdict, last_.verdict);
    throw Error("this snapshot cannot be redacted without changing its verdict" +
                (changed.in1 == original_.verdict.end() ? "" : " (" + *changed.in1 + ")"));
  }

 private:
  const Recording& recording_;
  Reading original_;
  Reading last_;
  Words learned_;
};

}  // namespace

Recording redact(const Recording& recording) {
  Attempts attempts(recording);
  const std::vector<Renaming> wanted = renamings_for(recording);
  if (auto redacted = attempts.redact_with(wanted)) return std::move(*redacted);

  // The probes use one of the names as a word, as with a host named ib-detect. The others still go.
  std::vector<Renaming> harmless;
  std::optional<Recording> best = attempts.redact_with(harmless);
  if (!best) attempts.throw_last_change();
  for (const Renaming& renaming : wanted) {
    harmless.push_back(renaming);
    if (auto redacted = attempts.redact_with(harmless)) {
      best = std::move(redacted);
    } else {
      harmless.pop_back();
    }
  }
  return std::move(*best);
}

}  // namespace ibdetect
