#include "toolchain/diagnostics.h"

#include "support/path.h"

namespace ibdetect {
namespace {

constexpr int no_cause = 100;

/// A line of -H's list of headers, or source text that a message quotes.
bool is_quotation(std::string_view line) {
  const std::size_t past_number = line.find_first_not_of("0123456789 ");
  if (past_number == std::string_view::npos) return true;
  return line[0] == '.' || line[0] == '#' || line[past_number] == '|';
}

/// Whether the line starts FILE:LINE:, as a message about source code does.
bool has_line_number(std::string_view words) {
  const std::string_view rest = after(words, ":");
  const std::size_t end = rest.find_first_not_of("0123456789");
  return end != 0 && end != std::string_view::npos && rest[end] == ':';
}

bool is_linker(const std::string& program) {
  return program == "ld" || program == "collect2" || program == "mold" ||
         program.starts_with("ld.") || program.ends_with("-ld") || program.contains("-ld.");
}

std::string without_file_names(const std::string& line) {
  Strings words;
  for (const std::string& word : split(line, " ")) {
    const bool is_file = word.contains('/') || word.contains(".so");
    words.push_back(is_file ? "FILE" + word.substr(std::min(word.find(':'), word.size())) : word);
  }
  return join(words, " ");
}

}  // namespace

Diagnostics::Line Diagnostics::read_line(std::string_view text, const Strings& folders) {
  Line line;
  line.text = excerpt(text.substr(0, text.find(" (try using")));
  std::string words(text);
  for (const std::string& folder : folders) {
    if (folder.size() > 1) words = replace_all(words, folder + "/", "/");
  }
  line.is_from_linker = is_linker(name_of(words.substr(0, words.find(": "))));
  words = without_file_names(words);
  const bool is_located = has_line_number(words) || text.contains("): error");  // nvcc's FILE(LINE)
  for (const std::string_view phrase :
       {"undefined reference to ", "undefined reference: ", "undefined symbol: "}) {
    const std::size_t at = words.find(phrase);
    if (at == std::string::npos) continue;
    const Strings names = split(after(words, phrase), "`' ");
    line.symbol = names.empty() ? "" : names[0];
    words.resize(at + phrase.size());
  }
  line.is_about_source = is_located && line.symbol.empty();
  line.words = words;
  return line;
}

Diagnostics::Diagnostics(const Process& run, const Strings& folders) {
  Strings longest_first = folders;
  sort_naturally(longest_first);
  std::ranges::reverse(longest_first);
  int best_rank = no_cause;
  for (std::string_view rest = run.err; !rest.empty();) {
    const std::string_view text = next_line(rest);
    if (is_quotation(text) || text.ends_with("':")) continue;
    const Line line = read_line(text, longest_first);
    if (!line.is_about_source) tools_words_ += line.words + "\n";
    linker_spoke_ = linker_spoke_ || line.is_from_linker;
    const int rank = rank_as_cause(line);
    if (rank >= best_rank) continue;
    best_rank = rank;
    cause_ = line;
  }
  const std::string end = run.ending == Ending::signalled ? "killed by signal " : "exit status ";
  cause_.text = or_else(cause_.text, or_else(excerpt(run.err), end + std::to_string(run.code)));
}

int Diagnostics::rank_as_cause(const Line& line) {
  const bool is_error = line.words.contains("error") || line.words.contains(" fatal ");
  if (line.is_about_source && is_error) return 0;
  int rank = 1;
  for (const char* sign : {"No space left", "quota exceeded", "not found (try", "undefined ",
                           "file truncated", "not recognized"}) {
    if (line.words.contains(sign)) return rank;
    ++rank;
  }
  if (line.is_from_linker) return rank;
  return is_error ? rank + 1 : no_cause;
}

bool Diagnostics::says_any(std::initializer_list<std::string_view> phrases) const {
  return std::ranges::any_of(
      phrases, [&](std::string_view phrase) { return tools_words_.contains(phrase); });
}

bool Diagnostics::linker_failed() const {
  return !cause_.is_about_source && (linker_spoke_ || says_any({"linker command failed"}));
}

bool Diagnostics::ran_short() const {
  // A compiler puts its place in the source before these too, and the system's reason last.
  for (const char* reason : {"No space left on device", "Disk quota exceeded", "File too large",
                             "Cannot allocate memory"}) {
    if (cause_.words.ends_with(std::string(": ") + reason)) return true;
  }
  return !cause_.is_about_source &&
         says_any({"No space left", "quota exceeded", "signal 9", "Killed signal",
                   "size limit exceeded", "memory exhausted", "out of memory", "Cannot allocate",
                   "temporarily unavailable"});
}

}  // namespace ibdetect
