#pragma once

#include "model/facts.h"
#include "model/findings.h"

namespace ibdetect {

/// A question, what the probes saw, and the verdict on it. Plans are made from this alone.
struct Examination {
  Settings settings = {};
  Facts facts = {};
  Report report = {};
  std::vector<Note> notes = {};  ///< the report's findings, with their effects
};

}  // namespace ibdetect
