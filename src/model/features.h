#pragma once

#include <string_view>
#include <tuple>

#include "ibdetect/options.h"

namespace ibdetect {

/// Something that a build can turn on: InfiniBand, a backend, or one part of a backend.
struct Feature {
  Check check;
  std::string_view part = {};  ///< a key of Backend::parts, or the name of the backend's compiler

  [[nodiscard]] constexpr Feature whole() const { return {check}; }
  bool operator==(const Feature& other) const { return check == other.check && part == other.part; }
  bool operator<(const Feature& other) const {
    return std::tie(check, part) < std::tie(other.check, other.part);
  }
};

// The probes and the projects' switches both use these names, so a misspelt one does not compile.
namespace feature {
inline constexpr Feature infiniband{Check::build};

inline constexpr Feature cuda{Check::cuda};
inline constexpr Feature cublas{Check::cuda, "cublas"};
inline constexpr Feature cudnn{Check::cuda, "cudnn"};
inline constexpr Feature nccl{Check::cuda, "nccl"};

inline constexpr Feature rocm{Check::rocm};
inline constexpr Feature hipcc{Check::rocm, "hipcc"};
inline constexpr Feature hipblas{Check::rocm, "hipblas"};
inline constexpr Feature miopen{Check::rocm, "miopen"};
inline constexpr Feature rccl{Check::rocm, "rccl"};

inline constexpr Feature ipu{Check::ipu};
inline constexpr Feature popart{Check::ipu, "popart"};
}  // namespace feature

}  // namespace ibdetect
