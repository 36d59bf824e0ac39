#pragma once

#include "model/facts.h"

namespace ibdetect {

Platform probe_platform(Host& host);
/// The words of one line of /proc/self/status, such as "Uid:".
Strings status_field(Host& host, const std::string& name);

}  // namespace ibdetect
