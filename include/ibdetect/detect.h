#pragma once

#include <stdexcept>

#include "ibdetect/options.h"
#include "ibdetect/report.h"

namespace ibdetect {

/// A bad setting, an unreadable snapshot or a cancelled run. Never a fact about the machine.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Examines the machine and says whether Gloo can use InfiniBand, why, and what to do next.
///
/// It prints nothing, keeps no state and may be called from several threads at once.
/// Throws Error.
Report detect(const Options& options = {});

}  // namespace ibdetect
