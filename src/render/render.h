#pragma once

#include <functional>
#include <string>

#include "ibdetect/report.h"
#include "support/text.h"

// One function for each output format. None of them prints or looks at the machine.
namespace ibdetect {

struct TextStyle {
  bool colour = false;
  bool verbose = false;
};

/// The user's own value for a variable; empty if it is not set.
using UserSetting = std::function<std::string(const std::string&)>;

/// Output for another program to read, and remarks for the person who runs it.
struct Script {
  std::string text;
  Strings remarks;
  bool honours_mode = true;  ///< false if it had to turn off what the report enabled
};

std::string render_text(const Report& report, const TextStyle& style);
std::string render_json(const Report& report);
std::string render_junit(const Report& report);
std::string render_github(const Report& report);
std::string render_cmake(const Report& report);
Script render_env(const Report& report, const UserSetting& user);
Script render_flags(const std::string& project, const Report& report, const UserSetting& user);

// Wording that the formats share. All of it is printable.

/// "InfiniBand enabled", "InfiniBand disabled" or "InfiniBand undecided".
std::string headline(const Report& report);
/// The check's summary, then its findings and their fixes, a line each.
Strings explain_check(const Report& report, Check check);
/// What keeps the verdict from being certain, or a requirement from being met; or nothing.
Strings explain_trouble(const Report& report);
/// Rows with their columns aligned, each indented by two spaces.
std::string format_table(const std::vector<Strings>& rows);

}  // namespace ibdetect
