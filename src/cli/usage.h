#pragma once

#include <string>
#include <vector>

#include "model/settings.h"

// The commands and their own options, declared once. The parser, --help, the manual page and the
// bash completion all come from these tables and from setting_table().
namespace ibdetect {

enum class Action { check, run, env, flags, configure, snapshot, compare };

struct CommandInfo {
  Action action;
  const char* name;
  const char* operands;  ///< such as PROJECT; empty if it takes none
  const char* summary;
  const char* description;  ///< what it prints, and its exit status
};

/// An option that is no setting: it shapes one command's output.
struct OutputOption {
  const char* short_flag;  ///< empty if it has none
  const char* flag;
  const char* value_name;  ///< empty for a switch
  std::vector<Action> actions;
  const char* help;
};

struct Example {
  const char* command;
  const char* purpose;
};

inline constexpr const char* product_summary =
    "Decides whether Gloo can use InfiniBand, says why, and sets up builds and jobs to match.";

const std::vector<CommandInfo>& command_table();
const std::vector<OutputOption>& output_option_table();
const std::vector<Example>& example_table();
/// Paragraphs about every command: the checks, the variables and the exit status.
Strings general_notes();
Strings project_names();
bool applies_to(const Setting& setting, Action action);

}  // namespace ibdetect
