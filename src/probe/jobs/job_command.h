#pragma once

#include "probe/jobs/python.h"

namespace ibdetect {

/// The Python that the command runs, also through its first line, a wrapper such as numactl, or
/// shell code. Its interpreter is empty if the command shows none.
Python python_of_command(Host& host, const Strings& command);

}  // namespace ibdetect
