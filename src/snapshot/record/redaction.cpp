#include "snapshot/record/redaction.h"

#include <map>

#include "snapshot/record/device_names.h"
#include "snapshot/record/public_words.h"
#include "snapshot/record/record.h"
#include "snapshot/record/route_redaction.h"

namespace ibdetect {
namespace {

/// The entries in sorted order, so that the aliases are the same from run to run.
template <class Value>
std::map<std::string_view, const Value*> in_order(
    const std::unordered_map<std::string, Value>& entries) {
  std::map<std::string_view, const Value*> sorted;
  for (const auto& [key, value] : entries) sorted.emplace(key, &value);
  return sorted;
}

template <class Change>
std::string change_lines(std::string_view text, Change change) {
  std::string result;
  for (std::size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
    result.append(change(text.substr(0, end))).append("\n");
    text.remove_prefix(end + 1);
  }
  return result.append(change(text));
}

bool ends_with_any(std::string_view text, std::initializer_list<std::string_view> endings) {
  return std::ranges::any_of(endings,
                             [&](std::string_view ending) { return text.ends_with(ending); });
}

/// The answers that are known to be figures which many machines share.
Numbers numbers_in_answer(Query query, std::string_view subject) {
  if (query == Query::system && subject == "memlock") return Numbers::all;
  if (query != Query::text && query != Query::lines) return Numbers::small;
  if (subject.starts_with("Uid:") || subject == "/proc/self/uid_map") return Numbers::zero;
  if (subject.ends_with("/os-release")) return Numbers::release;
  if (subject.contains("/proc/driver/nvidia/gpus/")) return Numbers::models;
  const bool is_figure =
      query == Query::lines
          ? subject.starts_with("CapEff: ") ||
                ends_with_any(subject, {".h", ".hpp", ".pc", "/properties"})
          : subject.starts_with("/sys/") &&
                ends_with_any(subject, {"/class", "/vendor", "/device", "/version", "/pkeys/0"});
  return is_figure ? Numbers::all : Numbers::small;
}

std::string redact_devinfo(std::string_view line, TextRedactor& redactor) {
  const std::string_view key = trim(line.substr(0, line.find(':')));
  if (key.ends_with("_lid")) {
    // A LID is an address, however small. 0 and 65535 say that there is none.
    constexpr int permissive = 0xffff;
    const int lid = leading_int(after(line, ":")).value_or(0);
    return redactor.line(line.substr(0, line.find(':'))) + ":\t\t" +
           std::to_string(lid == 0 || lid == permissive ? lid : 1);
  }
  const bool is_figure =
      key.starts_with("max_") || key.starts_with("vendor_") ||
      ends_with_any(key, {"_ver", "_mtu", "_cap", "_caps", "_flags", "_flags2", "_flags_ex", "_len",
                          "_cntr", "_lmc", "_size", "_speed", "board_id"});
  return redactor.line(line, is_figure ? Numbers::all : Numbers::small);
}

std::string redact_answer(Query query, std::string_view subject, const std::string& text,
                          const std::string& arch, TextRedactor& redactor) {
  if (query == Query::head && text.starts_with("\177ELF")) {
    // Only the fields that name the kind of machine stay.
    std::string head = text.substr(0, 20);
    for (std::size_t at = 8; at < std::min<std::size_t>(head.size(), 16); ++at) head[at] = '\0';
    return head;
  }
  if (query == Query::env && std::ranges::contains(user_variables, subject) && !text.empty() &&
      text != "root")
    return redactor.alias(text);
  const bool is_routes = ends_with_any(subject, {"/net/route", "/net/ipv6_route"});
  const Numbers numbers = is_routes ? Numbers::zero : numbers_in_answer(query, subject);
  return change_lines(text, [&](std::string_view line) {
    auto route = is_routes ? redact_route(line, arch, redactor) : std::nullopt;
    if (!route) return redactor.line(line, numbers);
    route->resize(std::max(route->size(), line.size()),
                  ' ');  // the size shows a table that was cut
    return *route;
  });
}

std::string redact_output(std::string_view purpose, const std::string& text,
                          TextRedactor& redactor) {
  return change_lines(text, [&](std::string_view line) {
    if (purpose.starts_with("devinfo ")) return redact_devinfo(line, redactor);
    if (!lists_a_gpu(purpose, line)) return redactor.line(line);
    const std::size_t model = line.rfind(',') + 1;
    const std::string columns = redactor.line(line.substr(0, model));
    return columns + redactor.line(line.substr(model), Numbers::models);
  });
}

/// A home folder's name is private even where it is also a public word.
void rename_homes(std::string_view text, TextRedactor& redactor) {
  const Strings parts = split(text, "/:; \n");
  for (std::size_t at = 1; at < parts.size(); ++at) {
    const std::string folder = lower(parts[at - 1]) + "/";
    if ((folder == "home/" || folder == "users/") && is_public_word(parts[at]) &&
        !parts[at].starts_with("home") && parts[at] != "users") {
      redactor.replace_name(folder + parts[at], folder + redactor.alias(parts[at]));
    }
  }
}

}  // namespace

Recording replace_private(const Recording& recording, TextRedactor& redactor) {
  const DeviceNames devices(recording, redactor);
  for (const auto& setting : in_order(recording.settings)) rename_homes(*setting.second, redactor);
  for (const Query query : {Query::system, Query::env}) {
    for (const auto& entry : in_order(recording.answers_to(query)))
      rename_homes(entry.second->text, redactor);
  }

  const std::string arch = ReplayHost(recording).system("arch");
  Recording result;
  for (const auto& [name, value] : in_order(recording.settings)) {
    const Numbers numbers =
        name == "timeout" || name == "min_memlock" ? Numbers::all : Numbers::small;
    const std::string key = redactor.line(name);
    result.settings[key] = redactor.line(*value, numbers);
  }
  for (std::size_t index = 0; index < query_count; ++index) {
    const auto query = static_cast<Query>(index);
    for (const auto& [subject, answer] : in_order(recording.answers_to(query))) {
      Answer& redacted = result.answers_to(query)[redactor.line(subject)];
      const auto list =
          query == Query::env ? devices.redact_list(subject, answer->text) : std::nullopt;
      redacted = {answer->outcome,
                  list ? *list : redact_answer(query, subject, answer->text, arch, redactor)};
    }
  }
  for (const auto& [purpose, run] : in_order(recording.runs)) {
    Process& redacted = result.runs[redactor.line(purpose)];
    redacted = {run->ending, run->code, redact_output(purpose, run->out, redactor),
                redact_output(purpose, run->err, redactor)};
  }
  result.answers_to(Query::system)["hostname"] = {Outcome::ok, std::string(redacted_host)};
  return result;
}

}  // namespace ibdetect
