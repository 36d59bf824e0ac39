#pragma once

#include <string>

#include "host/host.h"

// Reads what a compiler and its linker said, keeping their own words apart from the user's. A
// folder, a symbol or an #error line can hold any words at all, and must never pass for a cause.
namespace ibdetect {

class Diagnostics {
 public:
  /// `folders` are those on the command line. They are needed because a path may hold spaces.
  Diagnostics(const Process& run, const Strings& folders);

  /// Whether the failure came from the linker, after the source had compiled.
  [[nodiscard]] bool linker_failed() const;
  /// Whether the compiler refused a line of the source, or of a header.
  [[nodiscard]] bool blames_source() const { return cause_.is_about_source; }
  /// Whether the tools ran out of space or memory, or were killed.
  [[nodiscard]] bool ran_short() const;
  /// Whether a tool itself used one of these phrases.
  [[nodiscard]] bool says_any(std::initializer_list<std::string_view> phrases) const;
  /// The line that best names the cause.
  [[nodiscard]] const std::string& cause() const { return cause_.text; }
  /// The undefined symbol that cause() is about, or an empty string.
  [[nodiscard]] const std::string& missing_symbol() const { return cause_.symbol; }

 private:
  struct Line {
    std::string text;
    std::string words;   ///< the text without paths and symbols
    std::string symbol;  ///< the one that it calls undefined
    bool is_about_source = false;
    bool is_from_linker = false;
  };
  static Line read_line(std::string_view text, const Strings& folders);
  /// The line with the lowest rank names the cause best.
  static int rank_as_cause(const Line& line);

  std::string tools_words_;  ///< those of every line that is not about the source, a line each
  bool linker_spoke_ = false;
  Line cause_;
};

}  // namespace ibdetect
