// Checks that cannot pass for want of a machine, a program or a fitting peer.
#include <gmock/gmock.h>

#include "checks/fabric/facts.h"
#include "checks/verdict.h"
#include "fake_machine.h"

namespace ibdetect {
namespace {

using testing::Contains;

TEST(Undecided, ACrossBuildNeedsATarget) {
  FakeMachine machine;
  Examination seen = machine.examine();
  seen.facts.machines.clear();
  const Report report = judge(seen.settings, seen.facts).report;
  EXPECT_EQ(report.status(Check::device), Status::unknown);
  EXPECT_THAT(codes_of(report), Contains("target-needed"));
}

TEST(Undecided, TrafficNeedsItsProgram) {
  FakeMachine machine;
  machine.set_devinfo("hca_id: mlx5_0\nport: 1\nstate: PORT_ACTIVE (4)\nlink_layer: InfiniBand\n");
  const Report report = machine.report_with(Check::traffic);
  EXPECT_EQ(report.status(Check::traffic), Status::unknown);
  EXPECT_THAT(codes_of(report), Contains("traffic-unavailable"));
}

TEST(Undecided, TheFabricNeedsPeersThatUseOneTransport) {
  FakeMachine machine;
  Options options;
  options.with = {Check::fabric};
  Examination seen = machine.examine(options);
  EXPECT_EQ(seen.report.status(Check::fabric), Status::unknown);
  EXPECT_THAT(codes_of(seen.report), Contains("peers-needed"));

  seen.facts.edit<std::optional<FabricFacts>>().emplace().fault = FabricFault::mixed_transports;
  const Report report = judge(seen.settings, seen.facts).report;
  EXPECT_EQ(report.status(Check::fabric), Status::fail);
  EXPECT_THAT(codes_of(report), Contains("transports-differ"));
}

}  // namespace
}  // namespace ibdetect
