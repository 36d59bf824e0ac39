#pragma once

#include <vector>

#include "model/facts.h"
#include "probe/verbs_search.h"

namespace ibdetect {

/// One look at one host. Each check's probe adds to `facts`, and asks here for what several share.
class Survey {
 public:
  Survey(Host& examined_host, const Settings& question, Facts& gathered)
      : host(examined_host), settings(question), facts(gathered) {}

  /// Runs the check's probe, unless it has run already.
  void probe(Check check);
  /// As probe(), and marks the check as one that can be judged.
  void examine(Check check);
  /// Null where this host's hardware does not matter, as in a cross build.
  Machine* machine() { return facts.machines.empty() ? nullptr : facts.machines.data(); }
  VerbsSearch& search();
  /// The ibv_devinfo for this machine. If the link test decides that, it waits for the test.
  Tool tool();

  Host& host;
  const Settings& settings;
  Facts& facts;

 private:
  VerbsSearch search_{host, settings, facts.compiler};
  std::vector<Check> probed_;
};

#define IBDETECT_CHECK(name, ...) void probe_##name(Survey& survey);
#include "ibdetect/checks.def"

}  // namespace ibdetect
