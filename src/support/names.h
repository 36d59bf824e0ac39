#pragma once

#include <array>
#include <string>
#include <vector>

#include "ibdetect/options.h"

namespace ibdetect {

inline constexpr std::array<Check, 9> all_checks = {
    Check::build, Check::device, Check::port, Check::traffic,  Check::gloo,
    Check::cuda,  Check::rocm,   Check::ipu,  Check::gpudirect};
inline constexpr std::array<Check, 3> backend_checks = {Check::cuda, Check::rocm, Check::ipu};

// Each throws an Error that names `source`, the flag or variable that held the text.
std::vector<Check> parse_checks(const std::string& list, const std::string& source);
Mode parse_mode(const std::string& text, const std::string& source);
double parse_positive(const std::string& text, const std::string& source);

}  // namespace ibdetect
