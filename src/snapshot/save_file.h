#pragma once

#include <string>
#include <string_view>

namespace ibdetect {

/// Writes a file that the user named, making its folder if need be. A link is followed, and a
/// pipe or device is written to, never replaced. Returns 0 or an errno value.
int save_file(const std::string& path, std::string_view content);

}  // namespace ibdetect
