#pragma once

#include <string>

#include "ibdetect/report.h"
#include "support/text.h"

namespace ibdetect {

inline constexpr int exit_yes = 0;
inline constexpr int exit_no = 1;
inline constexpr int exit_bad_input = 2;
inline constexpr int exit_unknown = 3;

int exit_status_of(Status outcome);

/// Writes to standard output. Throws Error if the text is lost.
void print(const std::string& text);
/// As print(), for text that another program will read. Only a terminal gets it escaped.
void print_script(const std::string& text);
/// Writes to standard error, under our name. A line that starts with a space continues the last.
void remark(const Strings& lines);
/// Replaces the line of progress, if standard error is a terminal. An empty one clears it.
void show_progress(const std::string& line);
bool may_use_colour();

}  // namespace ibdetect
