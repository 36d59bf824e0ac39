#pragma once

#include <string>

#include "model/settings.h"
#include "support/text.h"

namespace ibdetect {

struct Invocation {
  std::string command;  ///< check, env, flags, snapshot or compare; empty to print `help`
  std::string help;
  Settings settings;
  std::string format = "text";
  bool quiet = false;
  bool verbose = false;
  std::string project;
  std::string output;
  bool redact = false;
  Strings files;
};

/// Throws Error for bad usage.
Invocation parse_arguments(int argc, const char* const* argv);

}  // namespace ibdetect
