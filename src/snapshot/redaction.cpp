#include "snapshot/redaction.h"

#include <arpa/inet.h>

#include <functional>
#include <map>

#include "support/path.h"

namespace ibdetect {
namespace {

bool is_alphanumeric(char c) { return is_letter(c) || is_digit(c); }

bool is_hex(std::string_view text) {
  return !text.empty() &&
         text.find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos;
}

bool is_hex_groups(std::string_view text, std::size_t groups, std::size_t digits) {
  const Strings parts = split(text, ":");
  const auto fits = [&](const std::string& part) { return part.size() == digits && is_hex(part); };
  return parts.size() == groups && std::all_of(parts.begin(), parts.end(), fits);
}

/// Calls `change` on each longest run of characters that are alphanumeric or in `others`.
template <class Change>
std::string change_words(std::string_view text, std::string_view others, Change change) {
  std::string result;
  while (!text.empty()) {
    std::size_t length = 0;
    while (length < text.size() &&
           (is_alphanumeric(text[length]) || contains(others, text.substr(length, 1))))
      ++length;
    result += length == 0 ? std::string(1, text[0]) : change(std::string(text.substr(0, length)));
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

/// Visits every text in sorted order, so that the numbering is the same from run to run.
template <class Change>
Recording change_texts(const Recording& recording, Change change) {
  Recording result;
  for (const auto& [name, value] : std::map(recording.settings.begin(), recording.settings.end())) {
    result.settings[name] = name == "mode" || name == "timeout" ? value : change(value);
  }
  for (std::size_t query = 0; query < query_count; ++query) {
    const auto& answers = recording.answers.at(query);
    for (const auto& [subject, answer] : std::map(answers.begin(), answers.end())) {
      // A distribution's name is no secret, even where a user or a host is named after it.
      const bool is_text =
          query != static_cast<std::size_t>(Query::head) && !ends_with(subject, "/os-release");
      const std::string text = is_text ? change(answer.text) : answer.text;
      result.answers.at(query)[change(subject)] = {answer.outcome, text};
    }
  }
  for (const auto& [key, run] : std::map(recording.runs.begin(), recording.runs.end())) {
    const Process changed{run.ending, run.code, change(run.out), change(run.err)};
    result.runs[change(key)] = changed;
  }
  return result;
}

class Redactor {
 public:
  Redactor(const Recording& recording, const std::vector<PrivateName>& names) : names_(names) {
    for (const auto& [key, run] : std::map(recording.runs.begin(), recording.runs.end())) {
      for (const std::string& word : split(starts_with(key, "nvidia-smi") ? run.out : "", ",\n")) {
        if (starts_with(word, "GPU-")) add_once(gpu_ids_, word);
      }
    }
  }

  std::string operator()(const std::string& text) {
    std::string result =
        change_words(text, ":.", [this](const std::string& word) { return address(word); });
    result =
        change_words(result, "", [this](const std::string& word) { return embedded_id(word); });
    result = change_words(result, "-", [this](const std::string& word) { return gpu_id(word); });
    result = change_words(result, ".",
                          [this](const std::string& word) { return known_or_private_ipv4(word); });
    for (const PrivateName& name : names_) result = without_name(result, name);
    return result;
  }

 private:
  /// A small number for each distinct value, as `digits` decimal digits that also read as hex.
  std::string number_for(const std::string& value, std::size_t digits) {
    const std::string number =
        std::to_string(numbers_.try_emplace(lower(value), numbers_.size() + 1).first->second);
    return std::string(digits - std::min(digits, number.size()), '0') + number;
  }

  std::string guid(const std::string& hex) {
    if (hex.find_first_not_of('0') == std::string::npos) return "0000:0000:0000:0000";
    const std::string number = number_for(hex, 8);
    return "0200:5e00:" + number.substr(0, 4) + ":" + number.substr(4);
  }

  std::string ipv4(const std::string& dotted) {
    const int number = leading_int(number_for(dotted, 1)).value_or(0);
    const std::string network = starts_with(dotted, "169.254.") ? "169.254." : "198.18.";
    return network + std::to_string(number / 256 % 256) + "." + std::to_string(number % 256);
  }

  std::string address(const std::string& word) {
    if (!contains(word, ":")) return word;
    if (word.back() == '.' || (word.back() == ':' && !ends_with(word, "::"))) {
      return bare_address(word.substr(0, word.size() - 1)) + word.back();
    }
    return bare_address(word);
  }

  std::string bare_address(const std::string& word) {
    if (is_hex_groups(word, 4, 4)) return guid(replace_all(word, ":", ""));
    if (is_hex_groups(word, 6, 2))
      return "02:00:00:00:00:" + number_for(replace_all(word, ":", ""), 2);
    std::array<unsigned char, 16> bytes{};
    if (::inet_pton(AF_INET6, word.c_str(), bytes.data()) != 1) return word;
    std::string hex;
    for (const unsigned char byte : bytes)
      hex += {"0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]};
    if (hex.find_first_not_of('0') == std::string::npos) return word;
    if (starts_with(hex, "00000000000000000000ffff")) {
      std::array<char, INET_ADDRSTRLEN> dotted{};
      return "::ffff:" + ipv4(::inet_ntop(AF_INET, &bytes[12], dotted.data(), dotted.size()));
    }
    const bool link_local = bytes[0] == 0xfe && (bytes[1] & 0xc0) == 0x80;
    const std::string network =
        link_local ? "fe80:0000:0000:0000" : "2001:0db8:0000:" + number_for(hex.substr(0, 16), 4);
    return network + ":" + guid(hex.substr(16));
  }

  /// udev can name a device or an interface after its GUID or MAC address, as in enx0a1b2c3d4e5f.
  std::string embedded_id(const std::string& word) {
    const std::size_t start = word.rfind('x') + 1;
    const std::string id = word.substr(start);
    if (start < 2 || (id.size() != 12 && id.size() != 16) || !is_hex(id)) return word;
    return word.substr(0, start) + number_for(id, id.size());
  }

  /// CUDA_VISIBLE_DEVICES may hold a prefix of an id, which must still name the same GPU.
  std::string gpu_id(const std::string& word) {
    if (word.size() < 5 || !(starts_with(word, "GPU-") || starts_with(word, "MIG-"))) return word;
    const auto whole = std::find_if(gpu_ids_.begin(), gpu_ids_.end(),
                                    [&](const std::string& id) { return starts_with(id, word); });
    return word.substr(0, 4) + number_for(whole == gpu_ids_.end() ? word : *whole, 8);
  }

  /// Any other dotted quad is a version number.
  std::string known_or_private_ipv4(const std::string& word) {
    const std::string dotted = word.substr(0, word.find_last_not_of('.') + 1);
    std::array<unsigned char, 4> bytes{};
    if (::inet_pton(AF_INET, dotted.c_str(), bytes.data()) != 1) return word;
    const bool is_private = bytes[0] == 10 || (bytes[0] == 172 && bytes[1] >> 4 == 1) ||
                            (bytes[0] == 192 && bytes[1] == 168);
    return is_private || numbers_.count(dotted) != 0 ? ipv4(dotted) + word.substr(dotted.size())
                                                     : word;
  }

  static std::string without_name(const std::string& text, const PrivateName& name) {
    using Reach = PrivateName::Reach;
    const std::string folded = lower(text);
    const std::string needle = lower(name.name);
    std::string result;
    std::size_t done = 0;
    for (std::size_t at = folded.find(needle); at != std::string::npos;
         at = folded.find(needle, done)) {
      result.append(text, done, at - done);
      done = at + needle.size();
      const bool whole =
          (at == 0 || !is_alphanumeric(text[at - 1])) && !is_alphanumeric(text[done]);
      const bool hide = name.reach == Reach::any_part ||
                        (whole && (name.reach == Reach::whole_word || ends_with(result, "/home/")));
      result += hide ? name.replacement : text.substr(at, needle.size());
    }
    return result.append(text, done);
  }

  const std::vector<PrivateName>& names_;
  Strings gpu_ids_;
  std::map<std::string, std::size_t> numbers_;
};

}  // namespace

std::vector<PrivateName> find_private_names(const Recording& recording, const Strings& users) {
  ReplayHost host(recording);
  Strings people = users;
  const std::string home = host.env("HOME");
  if (!home.empty()) people.push_back(name_of(tidy_path(home)));
  change_texts(recording, [&](const std::string& text) {
    for (auto rest = after(text, "/home/"); !rest.empty(); rest = after(rest, "/home/")) {
      add_once(people, std::string(rest.substr(0, rest.find_first_of("/:;*'\" \n"))));
    }
    return std::string();
  });

  std::vector<PrivateName> names;
  const auto add = [&](const std::string& name, const std::string& replacement) {
    const auto same = [&](const PrivateName& known) { return known.name == name; };
    if (name.empty() || name == "root" || std::any_of(names.begin(), names.end(), same)) return;
    names.push_back({name, replacement});
  };
  const std::string hostname = host.system("hostname");
  add(hostname, "redacted-host");
  add(hostname.substr(0, hostname.find('.')), "redacted-host");
  add(std::string(after(hostname, ".")), "redacted-domain");
  for (const std::string& person : people) add(person, "user" + std::to_string(names.size()));
  return names;
}

Recording replace_private(const Recording& recording, const std::vector<PrivateName>& names) {
  Redactor redactor(recording, names);
  change_texts(recording, std::ref(redactor));  // learns the addresses in GIDs, wherever they recur
  Recording result = change_texts(recording, std::ref(redactor));
  result.answers_to(Query::system)["hostname"] = {Outcome::ok, "redacted-host"};
  return result;
}

}  // namespace ibdetect
