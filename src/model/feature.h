#pragma once

#include <string_view>

#include "ibdetect/options.h"

// The probes and the projects' switches both use the names in `feature`, so a misspelt one does not
// compile. Each backend declares its own.
namespace ibdetect {

/// Something that a build can turn on: InfiniBand, a backend, or one part of a backend.
struct Feature {
  Check check;
  std::string_view part = {};  ///< a key of Backend::parts, its compiler's name, or an extra

  [[nodiscard]] constexpr Feature whole() const { return {check}; }
  auto operator<=>(const Feature& other) const = default;
};

namespace feature {
inline constexpr Feature infiniband{Check::build};
}

}  // namespace ibdetect
