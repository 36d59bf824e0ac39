#include "fabric/rank.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <ctime>
#include <random>

#include "fabric/folder.h"
#include "fabric/stop.h"

namespace ibdetect::fabric {

Rank::Rank(const FabricRequest& asked, Launch place) : request(asked), launch(std::move(place)) {
  std::random_device random;
  token = as_hex(std::uniform_int_distribution<std::uint64_t>()(random));
}

Hello Rank::hello() const {
  Hello hello{{launch.node, launch.machine, request.endpoints},
              printable(excerpt(request.own_failure)),
              request.uses_rdma};
  if (hello.failure.empty() && request.endpoints.empty()) hello.failure = "it has no usable port";
  hello.node.endpoints.resize(
      hello.failure.empty() ? std::min(request.endpoints.size(), most_endpoints) : 0);
  return hello;
}

void Rank::stop_if_cancelled() const {
  if (!cancelled()) return;
  // No node is named: a launcher interrupts the healthy ranks too.
  throw Stop(FabricFault::rank_lost, rank_on(launch.rank, launch.node) + " was interrupted");
}

void Rank::show(const std::string& progress) const {
  if (request.progress) request.progress(progress);
}

Clock::duration as_duration(double seconds) {
  return std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
}

std::string rank_on(std::size_t rank, const std::string& node) {
  return name_ranks({rank}) + (node.empty() ? "" : " on " + node);
}

Wait::Wait(const Rank& self, std::string folder, double seconds)
    : folder_(std::move(folder)),
      patience_(as_duration(seconds)),
      next_refresh_(as_duration(std::min(1.0, self.for_step() / 4))) {
  // The pauses grow with the job, so that the file server sees about as many polls from any.
  // Rank 0 polls alone, and every rank waits for it, so its pauses stay short.
  const auto ranks = static_cast<double>(self.launch.size);
  const double shortest = std::max(ranks * 0.0002, 0.001);
  const double longest = std::max(self.launch.rank == 0 ? shortest : ranks * 0.02, 0.05);
  longest_ = as_duration(std::min(longest, self.for_step() / 8));
  shortest_ = std::min(as_duration(shortest), longest_);
}

bool Wait::again() {
  if (expired_) return false;
  const Clock::duration waited = Clock::now() - start_;
  const auto pause = std::chrono::nanoseconds(std::clamp(waited / 4, shortest_, longest_)).count();
  const timespec time{pause / std::nano::den, pause % std::nano::den};
  ::nanosleep(&time, nullptr);  // unlike sleep_for, it ends at a signal
  expired_ = Clock::now() - renewed_ >= patience_;
  if (expired_ || waited >= next_refresh_) {
    // Opening a folder makes NFS check its cached listing, but not if mounted with `nocto`, nor if
    // two changes got the same time stamp. A change of our own always drops the cache.
    ::utimensat(AT_FDCWD, folder_.c_str(), nullptr, 0);
    next_refresh_ = waited + std::min(waited, patience_ / 8);
  }
  return true;
}

void Wait::renew() {
  renewed_ = Clock::now();
  expired_ = false;
}

}  // namespace ibdetect::fabric
