#pragma once

#include <cstdint>
#include <ctime>

// In C++23, <chrono> brings in <format>, which adds seconds to the compile of an embedded probe.
namespace ibdetect {

using Nanoseconds = std::int64_t;
inline constexpr Nanoseconds one_second = 1'000'000'000;

inline Nanoseconds nanoseconds_of(const timespec& time) {
  return time.tv_sec * one_second + time.tv_nsec;
}

inline Nanoseconds time_now(clockid_t clock) {
  timespec time{};
  ::clock_gettime(clock, &time);
  return nanoseconds_of(time);
}

}  // namespace ibdetect
