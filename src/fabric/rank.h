#pragma once

#include <chrono>

#include "fabric/launch.h"
#include "fabric/meeting.h"
#include "fabric/messages.h"
#include "host/child.h"

namespace ibdetect::fabric {

using Clock = std::chrono::steady_clock;

/// This process, as it takes part in a meeting.
struct Rank {
  Rank(const FabricRequest& asked, Launch place);

  [[nodiscard]] Hello hello() const;
  [[nodiscard]] bool cancelled() const { return request.cancel != nullptr && *request.cancel; }
  /// Throws Stop if the user or the launcher has interrupted this rank.
  void stop_if_cancelled() const;
  void show(const std::string& progress) const;

  // The deadlines, in seconds. Each is longer than any that it may have to wait out.
  [[nodiscard]] double for_step() const { return request.timeout; }
  [[nodiscard]] double for_reply() const { return 2 * request.timeout; }
  [[nodiscard]] double for_arrival() const { return 3 * request.timeout; }

  const FabricRequest& request;
  Launch launch;
  /// Random. A message that repeats it was written for this very process.
  std::string token;
};

Clock::duration as_duration(double seconds);
/// "rank 3 on node07"
std::string rank_on(std::size_t rank, const std::string& node);

/// Paces a loop that looks into a folder: `do { look } while (wait.again())`.
class Wait {
 public:
  Wait(const Rank& self, std::string folder, double seconds);

  /// Sleeps, for longer the longer the wait has lasted and the more ranks there are to poll.
  /// False once a look that began after the deadline has found nothing.
  bool again();
  /// Starts the deadline anew, after a sign of progress.
  void renew();

 private:
  std::string folder_;
  Clock::duration patience_;
  Clock::duration shortest_;
  Clock::duration longest_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point renewed_ = start_;
  Clock::duration next_refresh_;
  bool expired_ = false;
};

/// Rank 0's part: it gathers the others, runs the proof, and announces the verdict.
FabricFacts lead(const Rank& self);
/// Any other rank's part.
FabricFacts follow(const Rank& self);

}  // namespace ibdetect::fabric
