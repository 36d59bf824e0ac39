#include <cstddef>
#include <cstdint>

#include "entry_points.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  ibdetect::fuzz::IBDETECT_ENTRY_POINT({reinterpret_cast<const char*>(data), size});
  return 0;
}
