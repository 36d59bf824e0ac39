#pragma once

#include <string>

#include "cluster/comparison.h"

namespace ibdetect {

std::string render_text(const Comparison& comparison);
std::string render_json(const Comparison& comparison);

}  // namespace ibdetect
