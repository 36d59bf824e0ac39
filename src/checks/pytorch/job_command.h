#pragma once

#include "checks/pytorch/python.h"

namespace ibdetect {

/// The Python that the command's program is, or names in its first line. Its interpreter is empty
/// if there is none: what a wrapper or a shell script will start cannot be known.
Python python_of_command(Host& host, const Strings& command);

}  // namespace ibdetect
