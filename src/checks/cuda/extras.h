#pragma once

#include "checks/backend/toolkit.h"

namespace ibdetect {

struct Compiler;

/// Looks for what only some projects' builds ask of the toolkit.
void add_cuda_extras(Host& host, const Layout& layout, const Compiler& compiler, Toolkit& toolkit);

}  // namespace ibdetect
