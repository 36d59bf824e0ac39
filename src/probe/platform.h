#pragma once

#include "model/facts.h"

namespace ibdetect {

Platform probe_platform(Host& host);
Memlock probe_memlock(Host& host);

}  // namespace ibdetect
