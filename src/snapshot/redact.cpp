#include "snapshot/record.h"

#include "detect/gather.h"
#include "ibdetect/detect.h"
#include "model/checks.h"
#include "plan/plan.h"
#include "snapshot/public_words.h"
#include "snapshot/recorded_settings.h"
#include "snapshot/redaction.h"
#include "verdict/verdict.h"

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
  for (const DeviceFacts& device : machine.devinfo.devices) {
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
  everything.with = every_check();
  everything.plan_variables = variables_of_every_plan();
  const Settings settings = recorded_settings(everything, recording);
  NotingHost host(recording);
  const Facts facts = gather(host, settings, Hardware::always);
  const Report report = judge(facts, settings);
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
    const bool has_letter = any_passes(part, is_letter);
    if (has_letter && !is_public_word(part))
      redactor.replace_name(part, std::string(redacted_host));
  }
}

}  // namespace

Recording redact(const Recording& recording) {
  const Reading original = read_back(recording);
  Recording own;
  record_settings({}, own);
  Words learned;
  for (const auto& setting : own.settings) learn_words({setting.first}, learned);

  Reading reading;
  // The second try is for a host whose name the probes use as a word, such as ib-detect.
  for (const std::string& host : {ReplayHost(recording).system("hostname"), std::string()}) {
    constexpr int most_rounds = 16;
    for (int round = 0; round < most_rounds; ++round) {
      TextRedactor redactor(learned);
      rename_host(host, redactor);
      Recording redacted = replace_private(recording, redactor);
      reading = read_back(redacted);
      const bool lost_answers = reading.unanswered.size() > original.unanswered.size();
      if (lost_answers && learn_words(reading.unanswered, learned)) continue;
      if (!lost_answers && reading.verdict == original.verdict) return redacted;
      break;
    }
  }
  const auto changed = std::mismatch(original.verdict.begin(), original.verdict.end(),
                                     reading.verdict.begin(), reading.verdict.end());
  throw Error("this snapshot cannot be redacted without changing its verdict" +
              (changed.first == original.verdict.end() ? "" : " (" + *changed.first + ")"));
}

}  // namespace ibdetect
