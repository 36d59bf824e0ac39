#include <gmock/gmock.h>

#include "checks/device/devinfo.h"
#include "fake_machine.h"

namespace ibdetect {
namespace {

TEST(Devinfo, ReadsVerboseOutputAndSkipsItsNoise) {
  const DevinfoFacts facts = parse_devinfo({Ending::exited, 0, R"(hca_id:	mlx5_0
	transport:			InfiniBand (0)
	fw_ver:				22.1.2
	device_cap_flags:		0xed721c36
					BAD_PKEY_CNTR
	tso_caps:
		supported_qp:
		port:	1
			state:			PORT_ACTIVE (4)
			active_mtu:		1024 (3)
			link_layer:		Ethernet
			gid_tbl_len:		255
			active_width:		2X (16)
			active_speed:		50.0 Gbps (64)
			GID[  2]:		0000:0000:0000:0000:0000:ffff:c000:0203, RoCE v1
			GID[117]:		::ffff:192.0.2.3, RoCE v2
)",
                                            ""});
  ASSERT_EQ(facts.devices.size(), 1U);
  EXPECT_EQ(facts.devices[0].firmware, "22.1.2");
  const PortFacts& port = facts.devices[0].ports.at(0);
  EXPECT_EQ(port.state, PortState::active);
  EXPECT_EQ(port.mtu, 1024);
  EXPECT_EQ(port.rate_gbps, 100);
  ASSERT_EQ(port.gids.size(), 2U);
  EXPECT_EQ(port.gids[1].index, 117);
  EXPECT_EQ(port.gids[1].version, RoceVersion::v2);
  EXPECT_EQ(port.gids[0].address, port.gids[1].address);
}

TEST(Devinfo, ReadsOldOutputWithSpacesCrlfAndNoLinkLayer) {
  FakeMachine machine;
  machine.set_devinfo(
      "\xef\xbb\xbfhca_id: mthca0\r\n   port: 1\r\n     state: down (1)\r\n   port: 2\r\n     "
      "state: active (4)\r\n");
  const Report report = machine.report();
  EXPECT_EQ(report.devices.at(0).ports.at(0).link_layer, "infiniband");
  EXPECT_EQ(selection_of(report), "mthca0:2:-");
}

TEST(Devinfo, KeepsABoundedNumberOfDevices) {
  std::string flood;
  for (int i = 0; i < 5000; ++i) flood += "hca_id: d" + std::to_string(i) + "\n";
  EXPECT_EQ(parse_devinfo({Ending::exited, 0, flood, ""}).devices.size(), 1024U);
}

TEST(Devinfo, AFailedGidQueryBarsNoPortAndSysfsSuppliesTheRest) {
  FakeMachine machine;
  machine.set_devinfo(device_text("mlx4_0") + "\tphys_port_cnt:\t2\n" + roce_port(1, {}, 10),
                      "Failed to query gid to port 1, index 0\n", 255);
  EXPECT_EQ(selection_of(machine.report()), "mlx4_0:1:-");

  const std::string port = "/sys/class/infiniband/mlx4_0/ports/2/";
  machine.files[port + "state"] = "4: ACTIVE\n";
  machine.files[port + "link_layer"] = "InfiniBand\n";
  machine.files[port + "rate"] = "56 Gb/sec (4X FDR)\n";
  machine.files[port + "gids/0"] = "fe80:0000:0000:0000:0002:c903:0001:0002\n";
  const Report report = machine.report();
  EXPECT_EQ(selection_of(report), "mlx4_0:2:0");
  EXPECT_EQ(report.devices.at(0).ports.at(1).rate_gbps, 56);
}

TEST(Devinfo, SysfsGivesTheGidTypesThatOldToolsOmit) {
  FakeMachine machine;
  machine.set_devinfo(device_text("mlx5_0") +
                      roce_port(1, {{2, "::ffff:192.0.2.1"}, {3, "::ffff:192.0.2.1"}}));
  machine.files["/sys/class/infiniband/mlx5_0/ports/1/gid_attrs/types/2"] = "IB/RoCE v1\n";
  machine.files["/sys/class/infiniband/mlx5_0/ports/1/gid_attrs/types/3"] = "RoCE v2\n";
  EXPECT_EQ(selection_of(machine.report()), "mlx5_0:1:3");
}

TEST(Devinfo, AGidKnownToBeRoceV2BeatsOneOfUnknownType) {
  FakeMachine machine;
  machine.set_devinfo(device_text("mlx5_0") +
                      roce_port(1, {{2, "::ffff:192.0.2.1"}, {3, "::ffff:192.0.2.1, RoCE v2"}}));
  EXPECT_EQ(selection_of(machine.report()), "mlx5_0:1:3");
}

TEST(Devinfo, APortCutOffByACrashIsNotTrusted) {
  FakeMachine machine;
  for (const char* cut :
       {"", "state: PORT_ACTIVE (4)\n", "state: PORT_ACTIVE (4)\nlink_layer: Eth"}) {
    machine.programs["/usr/bin/ibv_devinfo"] = {Ending::signalled, 11,
                                                device_text("a") + "port: 1\n" + cut, ""};
    EXPECT_EQ(machine.report().status(Check::port), Status::unknown) << cut;
  }
}

}  // namespace
}  // namespace ibdetect
