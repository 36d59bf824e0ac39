#include <nlohmann/json.hpp>

#include "snapshot/file.h"
#include "snapshot/format.h"

namespace ibdetect {
namespace {

using nlohmann::json;

/// Text of several lines becomes an array, so that two snapshots can be compared with diff.
json text_value(std::string_view text) {
  if (!text.contains('\n')) return encode_bytes(text);
  json lines = json::array();
  for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find('\n');
    lines.push_back(encode_bytes(text.substr(0, end)));
  }
  return lines;
}

json answer_value(const Answer& answer) {
  if (answer.ok()) return text_value(answer.text);
  if (answer.outcome == Outcome::absent) return nullptr;
  return {{"error", outcome_names.at(static_cast<std::size_t>(answer.outcome))}};
}

}  // namespace

std::string format_snapshot(const Recording& recording) {
  json document = {{"format", snapshot_format}, {"format_version", snapshot_version}};
  json& settings = document["settings"] = json::object();
  for (const auto& [name, value] : recording.settings)
    settings[encode_bytes(name)] = encode_bytes(value);

  json& host = document["host"] = json::object();
  for (std::size_t query = 0; query < query_count; ++query) {
    json& answers = host[std::string(query_names.at(query))] = json::object();
    for (const auto& [subject, answer] : recording.answers.at(query)) {
      if (answer.outcome != Outcome::unrecorded)
        answers[encode_bytes(subject)] = answer_value(answer);
    }
  }
  json& runs = host["run"] = json::object();
  for (const auto& [key, run] : recording.runs) {
    if (run.ending == Ending::unrecorded) continue;
    runs[encode_bytes(key)] = {{"ending", ending_names.at(static_cast<std::size_t>(run.ending))},
                               {"code", run.code},
                               {"stdout", text_value(run.out)},
                               {"stderr", text_value(run.err)}};
  }
  return document.dump(1) + "\n";
}

}  // namespace ibdetect
