#pragma once

#include <map>
#include <string>
#include <string_view>

#include "host/host.h"

namespace ibdetect::fuzz {

/// A machine in memory. It starts with libibverbs, a compiler, one InfiniBand device, a Gloo and
/// every toolkit, so that a short input reaches every probe.
class PaperMachine final : public Host {
 public:
  PaperMachine();

  /// Reads sections that each begin with a line "@NAME". NAME is /PATH for a file, $VARIABLE,
  /// %FACT for a system fact, or >KEY or !KEY for the standard output or error of the commands
  /// whose key has KEY as its first word.
  void change(std::string_view sections);
  void set_devinfo(const Process& run) { runs_["devinfo"] = run; }

  Answer answer(Query query, const std::string& subject) override;
  const Process& run(const Command& command) override;

 private:
  Process& run_named(const std::string& word);
  [[nodiscard]] Answer text_of(const std::string& name) const;
  [[nodiscard]] Answer kind_of(const std::string& path) const;
  [[nodiscard]] Answer names_matching(const std::string& pattern) const;

  std::map<std::string, std::string> texts_;
  std::map<std::string, Process> runs_;
};

/// The plainest way to answer Query::lines.
std::string lines_holding(std::string_view text, const Strings& needles);

}  // namespace ibdetect::fuzz
