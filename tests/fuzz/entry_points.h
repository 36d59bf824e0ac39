#pragma once

#include <string_view>

// Each takes any bytes. Any exception that leaves one is a fault in the product.
namespace ibdetect::fuzz {

/// What ibv_devinfo printed: standard output, then a form feed and standard error.
void fuzz_devinfo(std::string_view input);
/// Changes to a machine's sysfs values, version headers and tools, as PaperMachine reads them.
void fuzz_files(std::string_view input);
/// A snapshot file.
void fuzz_snapshot(std::string_view input);

}  // namespace ibdetect::fuzz
