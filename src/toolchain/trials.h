#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "host/kept_results.h"

namespace ibdetect {

/// A small program that a compiler must build. It is never run.
struct Trial {
  Command command;
  /// Quick commands that make the driver, through any wrapper, say what it will really run. The
  /// first must list its steps, as -### does. A kept result holds only while all say the same.
  std::vector<Command> dry_runs;
  /// Further arguments. They make the preprocessor print its search list, and the compiler and the
  /// linker write make rules, which name the files that they read, to <scratch>/NAME.d.
  Strings tracing;
  Strings last_step_tracing = {};  ///< the same for the last of Command::then
};

/// Runs trials side by side. Given a folder, it keeps each result there for as long as nothing that
/// the result rests on changes. A failure whose cause may pass, such as a full disk, is not kept.
class Trials {
 public:
  /// With an empty `folder`, nothing is kept.
  Trials(Host& host, const std::string& folder);

  /// A hint that run() will probably follow.
  void start(const Trial& trial);
  /// Runs the trial to its end or deadline, once for each key.
  const Process& run(const Trial& trial);

 private:
  Host& host_;
  std::optional<KeptResults> kept_;
  std::map<std::string, std::optional<KeptResults::Entry>> entries_;  ///< by the command's key
};

}  // namespace ibdetect
