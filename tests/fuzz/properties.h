#pragma once

#include <string_view>

#include "model/examination.h"

// What holds for every report, whatever the machine said.
namespace ibdetect::fuzz {

/// Throws std::logic_error, which GoogleTest and libFuzzer both report, unless `holds`.
void require(bool holds, std::string_view property, std::string_view evidence = {});

/// Requires that the report agrees with itself, and that every format carries it safely.
void require_sound(const Examination& seen);

}  // namespace ibdetect::fuzz
