#pragma once

#include <cstdint>

namespace ibdetect {

enum class LinkLayer : std::uint8_t { unknown, infiniband, ethernet };

}  // namespace ibdetect
