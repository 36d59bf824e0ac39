#pragma once

#include "model/facts.h"

namespace ibdetect {

/// A question, what the probes saw, and the verdict on it. Plans are made from this alone.
struct Examination {
  Settings settings;
  Facts facts;
  Report report;
};

}  // namespace ibdetect
