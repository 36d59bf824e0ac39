#pragma once

#include <string>

#include "cli/usage.h"

namespace ibdetect {

struct Invocation {
  Action action = Action::check;
  std::string help;  ///< if it is not empty, print it and do nothing else
  Settings settings;
  std::string format = "text";
  bool quiet = false;
  bool verbose = false;
  std::string output;
  bool redact = false;
  Strings operands;  ///< the project, or the snapshots
};

/// The command that the words name, even if they do not parse.
Action action_named_in(const Strings& words);
/// `words` leaves out the program's own name. Throws Error for bad usage.
Invocation parse_arguments(Strings words);

}  // namespace ibdetect
