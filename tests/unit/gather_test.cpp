// Which processes a question costs.
#include <gmock/gmock.h>

#include "detect/examine.h"
#include "fake_machine.h"
#include "host/recording.h"

namespace ibdetect {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Not;

/// The first word of the key of each command that `--quiet` runs.
Strings quiet_runs(FakeMachine& machine, Status outcome) {
  Recording recording;
  RecordingHost host(machine, recording);
  Settings settings;
  settings.stop_early = true;
  EXPECT_EQ(examine(host, settings).report.outcome, outcome);
  Strings runs;
  for (const auto& entry : recording.runs) runs.push_back(split(entry.first, " ").at(0));
  return runs;
}

TEST(Quiet, StopsAtTheFirstCheckThatFails) {
  FakeMachine machine;
  EXPECT_THAT(quiet_runs(machine, Status::fail), AllOf(Contains("devinfo"), Not(Contains("link"))));
  machine.set_devinfo(device_text("mlx5_0") + ib_port(1));
  EXPECT_THAT(quiet_runs(machine, Status::pass), Contains("link"));
}

}  // namespace
}  // namespace ibdetect
