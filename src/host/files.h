#pragma once

#include <string>
#include <string_view>

#include "host/host.h"

// Live file access. Only regular files are ever opened, so a FIFO or a device cannot block.
namespace ibdetect {

std::string error_text(int error);
/// The answer that an errno value stands for.
Answer answer_for(int error);

Answer file_kind(const std::string& path);
Answer link_text(const std::string& path);
Answer resolved_path(const std::string& path);
Answer list_directory(const std::string& path, std::string_view prefix);
/// At most `limit` bytes from the start of the file.
Answer read_file(const std::string& path, std::size_t limit);
Answer matching_lines(const std::string& path, const Strings& needles);
Answer needles_found(const std::string& path, const Strings& needles);

/// `mode` is as for fopen(). Returns 0 or an errno value.
int write_to(const std::string& path, const char* mode, std::string_view content);
/// Replaces the file whole or not at all. Returns 0 or an errno value.
int write_atomically(const std::string& path, std::string_view content);
void remove_tree(const std::string& path);

}  // namespace ibdetect
