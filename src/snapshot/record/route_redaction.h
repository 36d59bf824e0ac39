#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "snapshot/record/text_redactor.h"

namespace ibdetect {

/// A row of /proc/net/route or /proc/net/ipv6_route, with stand-ins for its hexadecimal addresses.
/// Empty if the line is no such row. `arch` is the machine's, as uname gives it.
std::optional<std::string> redact_route(std::string_view line, const std::string& arch,
                                        TextRedactor& redactor);

}  // namespace ibdetect
