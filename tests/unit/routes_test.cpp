#include <gmock/gmock.h>

#include "checks/port/selection.h"
#include "fake_machine.h"

namespace ibdetect {
namespace {

class Routes : public testing::Test {
 public:
  Routes() {
    machine.set_devinfo(device_text("r") + roce_port(1, {{1, "::ffff:10.0.1.7, RoCE v2"}}));
    machine.files["/sys/class/infiniband/r/ports/1/gid_attrs/ndevs/1"] = "eth1\n";
  }
  /// The endpoint's subnet, followed by "+" if it has a route that leads further.
  std::string reach_with(const std::string& further_routes) {
    machine.files["/proc/net/route"] =
        "Iface\tDestination\tGateway\tFlags\tRefCnt\tUse\tMetric\tMask\n"
        "eth0\t00000000\t010200C0\t0003\t0\t0\t0\t00000000\n"
        "eth1\t0001000A\t00000000\t0001\t0\t0\t0\t00FFFFFF\n" +
        further_routes;
    Options options;
    options.with = {Check::fabric};
    const Examination seen = machine.examine(options);
    const Endpoint endpoint = endpoints_of(seen.facts.machines.at(0), seen.settings).at(0);
    return (endpoint.subnet ? format_subnet(*endpoint.subnet) : "?") +
           (endpoint.has_gateway ? "+" : "");
  }

  FakeMachine machine;
};

TEST_F(Routes, OnlyTheInterfacesOwnRoutesLeadFurther) {
  EXPECT_EQ(reach_with(""), "10.0.1.0/24");
  EXPECT_EQ(reach_with("eth1\t0002000A\t0101000A\t0003\t0\t0\t0\t00FFFFFF\n"), "10.0.1.0/24+");
  EXPECT_EQ(reach_with("eth1\t0002000A\t00000000\t0001\t0\t0\t0\t00FFFFFF\n"), "10.0.1.0/24+");
  EXPECT_EQ(reach_with("eth1\t00000000\t00000000\t0001\t0\t0\t0\t00000000\n"), "10.0.1.0/24+");
}

TEST_F(Routes, FurtherRoutingTablesLeaveTheSubnetUnknown) {
  machine.files["/proc/net/fib_triestat"] = "Main:\nId 101:\n";
  EXPECT_EQ(reach_with(""), "?");
}

}  // namespace
}  // namespace ibdetect
