#pragma once

#include <string>
#include <string_view>

namespace ibdetect {

/// Writes a file that the user named, making its folder if need be. Returns 0 or an errno value.
///
/// Only the content changes: links, owner and permissions stay, and a read-only file is refused.
/// A name for an open descriptor, such as /dev/stdout, writes to that descriptor where it stands.
/// A file is replaced whole or not at all, unless a new file could not take its place (it has
/// other names or another owner, say). Then it is rewritten, once the room for that is secured.
int save_file(const std::string& path, std::string_view content);

}  // namespace ibdetect
