#pragma once

#include <cstddef>
#include <string>

#include "host/recording.h"

// A recording as one JSON file. docs/snapshots.md describes the format.
namespace ibdetect {

inline constexpr int snapshot_version = 1;
inline constexpr std::size_t largest_snapshot_bytes = std::size_t{32} << 20;

/// Throws an Error that names the file and the cause.
Recording read_snapshot(const std::string& path);
/// Throws an Error that names the cause.
Recording parse_snapshot(const std::string& text);
std::string format_snapshot(const Recording& recording);

}  // namespace ibdetect
