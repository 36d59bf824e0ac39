#pragma once

#include <map>
#include <string>

#include "host/kept_runs.h"

namespace ibdetect {

/// Passes everything on to this machine, except a compiler's run that succeeded before and whose
/// inputs have not changed since. A failure is never reused, since its cause may have passed.
class ProofKeepingHost final : public Host {
 public:
  ProofKeepingHost(Host& live, const std::string& folder);
  ~ProofKeepingHost() override;

  Answer answer(Query query, const std::string& subject) override {
    return live_.answer(query, subject);
  }
  const Process& run(const Command& command) override;
  void start(const Command& command) override;
  bool ends_at_once(const Command& command) override { return live_.ends_at_once(command); }

 private:
  const Process& run_and_keep(const Command& command);

  Host& live_;
  KeptRuns kept_;
  std::map<std::string, Process> results_;  ///< by the command's key
  Inputs toolchain_;                        ///< empty until they are all known
};

}  // namespace ibdetect
