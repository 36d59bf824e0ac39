// Which processes a question costs.
#include <gmock/gmock.h>

#include "detect/examine.h"
#include "fake_machine.h"
#include "host/recording.h"

namespace ibdetect {
namespace {

using testing::Contains;
using testing::ElementsAre;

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

TEST(Quiet, WithNoDeviceRunsOnlyDevinfo) {
  FakeMachine machine;
  EXPECT_THAT(quiet_runs(machine, Status::fail), ElementsAre("devinfo"));
}

TEST(Quiet, AsksACompilerThatMayBuildForAnotherMachine) {
  FakeMachine machine;
  machine.add_program("/opt/cross/bin/cc", "");
  machine.variables["CC"] = "/opt/cross/bin/cc";
  EXPECT_THAT(quiet_runs(machine, Status::fail), Contains("compiler"));
}

TEST(Quiet, LooksForABetterDevinfoWhenTheKernelHasADevice) {
  FakeMachine machine;
  machine.add_kernel_device("mlx5_0", 0);
  EXPECT_THAT(quiet_runs(machine, Status::fail), Contains("compiler"));
}

}  // namespace
}  // namespace ibdetect
