#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <system_error>
#include <thread>
#include <vector>

namespace ibdetect {

/// Calls work(0) to work(count - 1) on up to eight cores. `work` must not throw.
/// The calling thread takes work(0), because a signal interrupts only that thread's reads.
void in_parallel(std::size_t count, const auto& work) {
  if (count == 0) return;
  std::atomic<std::size_t> next{1};
  const auto serve = [&] {
    for (std::size_t at = next++; at < count; at = next++) work(at);
  };
  const auto wanted = std::min<std::size_t>({std::thread::hardware_concurrency(), count, 8});
  std::vector<std::jthread> helpers;
  try {
    while (helpers.size() + 1 < wanted) helpers.emplace_back(serve);
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): the others do its share
  }
  work(0);
  serve();
}

}  // namespace ibdetect
