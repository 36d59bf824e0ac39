#pragma once

#include <cstddef>
#include <optional>

namespace ibdetect {

struct FileRange {
  std::size_t offset = 0;
  std::size_t size = 0;
};

/// Where a library keeps the names of its dynamic symbols, so that a few megabytes can be read in
/// place of a gigabyte. The range is empty for a damaged library, and there is none for a file
/// that is no shared library of this machine's word size and byte order.
std::optional<FileRange> dynamic_symbol_names(int file);

}  // namespace ibdetect
