#pragma once

#include "probe/facts.h"

namespace ibdetect {

Platform probe_platform(Host& host);
Memlock probe_memlock(Host& host);

}  // namespace ibdetect
