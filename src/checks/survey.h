#pragma once

#include <functional>
#include <vector>

#include "model/check.h"
#include "toolchain/trials.h"

namespace ibdetect {

/// One look at one host. Each check's probe adds to `facts`, and asks here for what several share.
class Survey {
 public:
  Survey(Host& examined_host, const Settings& question, Facts& gathered)
      : host(examined_host), settings(question), facts(gathered) {}

  /// Runs the check's probe, unless it has run already.
  void probe(Check check) {
    if (std::ranges::contains(probed_, check)) return;
    probed_.push_back(check);
    info_of(check).probe(*this);
  }
  /// Null where this host's hardware does not matter, as in a cross build.
  Machine* machine() { return facts.machines.empty() ? nullptr : facts.machines.data(); }

  /// The facts so far, with the machines that the build is for. A probe can try its judge on them.
  [[nodiscard]] Facts facts_for_the_build() const {
    Facts copy = facts;
    if (targets) copy.machines = targets();
    return copy;
  }

  Host& host;
  const Settings& settings;
  Facts& facts;
  Trials trials{host, settings.build.proof_dir};
  FactSheet work;  ///< what probes share while they run, and no judge sees
  /// Set in a build for targets. It waits until their snapshots have been read.
  std::function<std::vector<Machine>()> targets;
  /// Whether machine() will exist. Until the compiler has been described, this is a guess.
  bool is_local = false;

 private:
  std::vector<Check> probed_;
};

}  // namespace ibdetect
