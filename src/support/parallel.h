#pragma once

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <vector>

namespace ibdetect {

/// Calls work(0) to work(count - 1) on up to eight cores. `work` must not throw.
/// The calling thread takes work(0), because a signal interrupts only that thread's reads.
template <class Work>
void in_parallel(std::size_t count, const Work& work) {
  if (count == 0) return;
  std::atomic<std::size_t> next{1};
  auto serve = [&] {
    for (std::size_t at = next++; at < count; at = next++) work(at);
  };
// Before glibc 2.34 threads need -pthread, which the library's users do not pass.
#if !defined(__GLIBC__) || __GLIBC__ * 100 + __GLIBC_MINOR__ >= 234 || defined(_REENTRANT)
  constexpr long most_threads = 8;
  const auto start = [](void* server) -> void* {
    (*static_cast<decltype(serve)*>(server))();
    return nullptr;
  };
  const long wanted =
      std::min({::sysconf(_SC_NPROCESSORS_ONLN), static_cast<long>(count), most_threads});
  std::vector<pthread_t> helpers;
  helpers.reserve(most_threads);
  // A thread that cannot start leaves more for the others to do.
  for (pthread_t helper{}; static_cast<long>(helpers.size()) + 1 < wanted &&
                           ::pthread_create(&helper, nullptr, start, &serve) == 0;) {
    helpers.push_back(helper);
  }
  work(0);
  serve();
  for (const pthread_t helper : helpers) ::pthread_join(helper, nullptr);
#else
  work(0);
  serve();
#endif
}

}  // namespace ibdetect
