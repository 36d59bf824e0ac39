#pragma once

#include <string>

#include "host/host.h"

// Finds which Python a job will run, and where that Python imports from. Starting Python would take
// several times as long as all our other work, so this goes by the files.
namespace ibdetect {

struct Python {
  std::string interpreter;  ///< empty if there is none
  Strings arguments;
};

/// The interpreter on PATH, then those of an active virtual or conda environment.
Strings active_interpreters(Host& host);
/// What a version manager's `python`, which is a script, would run. Any other comes back as it is.
std::string real_interpreter(Host& host, const std::string& interpreter);
/// The folders that `import` searches, in order.
Strings import_path(Host& host, const Python& python);

}  // namespace ibdetect
