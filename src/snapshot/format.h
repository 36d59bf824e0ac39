#pragma once

#include <array>
#include <string>
#include <string_view>

#include "host/host.h"

// The names that the snapshot reader and writer share. They are stored data: never change one.
namespace ibdetect {

inline constexpr std::string_view snapshot_format = "ib-detect-snapshot";
inline constexpr std::array<std::string_view, query_count> query_names = {
    "system", "env",  "env_set", "kind", "link",  "real_path",
    "access", "list", "text",    "head", "lines", "search"};
inline constexpr std::array<std::string_view, 4> outcome_names = {"ok", "absent", "denied",
                                                                  "failed"};
inline constexpr std::array<std::string_view, 5> ending_names = {"exited", "signalled", "timed_out",
                                                                 "flooded", "not_started"};

/// JSON holds only Unicode, so a stray byte B is stored as the private-use character U+F700 + B.
std::string encode_bytes(std::string_view bytes);
void decode_bytes(std::string& text);

}  // namespace ibdetect
