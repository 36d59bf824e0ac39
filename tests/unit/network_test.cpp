// The choice of a node's main network, and the settings that narrow it.
#include <gmock/gmock.h>

#include <random>

#include "fake_machine.h"

namespace ibdetect {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

class Networks : public testing::Test {
 public:
  /// Each adds `count` adapters, named mlx5_0, mlx5_1 and so on. A lane is a quarter of the rate.
  void add_infiniband(int count, const std::string& board, int lane_gbps,
                      const std::string& state = port_is_active, const std::string& more = {}) {
    for (int i = 0; i < count; ++i) add(board, ib_port(1, state, lane_gbps) + more);
  }
  void add_roce(int count, const std::string& board, int lane_gbps, bool has_address = true) {
    for (int i = 0; i < count; ++i) {
      std::map<int, std::string> gids = {{1, "fe80::1, RoCE v2"}};
      if (has_address) gids[3] = "::ffff:10.0." + std::to_string(adapters_) + ".7, RoCE v2";
      add(board, roce_port(1, gids, lane_gbps));
    }
  }
  void add(const std::string& board, const std::string& ports) {
    text_ +=
        device_text("mlx5_" + std::to_string(adapters_++)) + "board_id: " + board + "\n" + ports;
  }
  void clear() {
    text_.clear();
    adapters_ = 0;
  }
  Report report() {
    machine.set_devinfo(text_);
    return machine.report(options);
  }
  std::string choice() { return selection_of(report()); }
  Strings reasons() {
    Strings all;
    for (const Device& device : report().devices) all.push_back(device.ports.at(0).passed_over);
    return all;
  }

  FakeMachine machine;
  Options options;

 private:
  std::string text_;
  int adapters_ = 0;
};

TEST_F(Networks, NvswitchManagementIsNoDeviceByBoardOrByProductData) {
  add_infiniband(2, "MT_0000001121", 25);
  add_infiniband(1, "NVD0000000079", 25);
  add_infiniband(1, "NEW", 25);
  machine.files["/sys/class/infiniband/mlx5_3/device/vpd"] = "PN=1 SMDL=SW_MNG";
  EXPECT_FALSE(report().enabled);
  add_roce(1, "ETH", 10);
  EXPECT_EQ(choice(), "mlx5_4:1:3");
}

TEST_F(Networks, ManagementFunctionsOfAnUnknownBoardDoNotOutweighARealNetwork) {
  add_infiniband(4, "NEW", 25, port_is_active, "active_mtu: 512 (2)\n");
  add_roce(1, "ETH", 50);
  EXPECT_EQ(choice(), "mlx5_4:1:3");
}

TEST_F(Networks, ManaDoesNotEnableTheTransport) {
  add("A", "vendor_id: 0x1414\n" + roce_port(1, {{1, "::ffff:10.0.0.7, RoCE v2"}}));
  EXPECT_FALSE(report().enabled);
  EXPECT_EQ(report().devices.at(0).kind, "mana");
}

TEST_F(Networks, TheMostBandwidthWinsAndEachLoserHasItsReason) {
  add_infiniband(1, "STORAGE", 50);
  add_roce(1, "COMPUTE", 100, false);
  add_roce(1, "COMPUTE", 50);
  add_roce(2, "COMPUTE", 100);
  EXPECT_EQ(choice(), "mlx5_3:1:3");
  EXPECT_EQ(report().devices.at(3).ports.at(0).address, "10.0.3.7");
  EXPECT_THAT(reasons(), ElementsAre("not on the main network", "it has no routable address",
                                     "slower", "", "as good, but later by name"));
}

TEST_F(Networks, ANodeThatLostItsFabricDoesNotMoveToEthernet) {
  add_roce(2, "MANAGEMENT", 6);
  add_infiniband(4, "COMPUTE", 10, port_is_down);
  EXPECT_EQ(choice(), "mlx5_0:1:3") << "two more ports could be a spare card";
  add_infiniband(1, "COMPUTE", 10, port_is_down);
  EXPECT_EQ(choice(), "-");
  EXPECT_THAT(codes_of(report()), ElementsAre("port-down"));
  options.device = "mlx5_1";
  EXPECT_EQ(choice(), "mlx5_1:1:3");
}

TEST_F(Networks, ManyDeadEthernetRailsAreALostFabricButAFourPortCardIsASpare) {
  const auto add_dead = [&] {
    for (int i = 0; i < 4; ++i)
      add("COMPUTE", "port: 1\nstate: PORT_DOWN (1)\nlink_layer: Ethernet\n");
  };
  add_roce(1, "MANAGEMENT", 6);
  add_dead();
  EXPECT_EQ(choice(), "mlx5_0:1:3");
  add_dead();
  EXPECT_EQ(choice(), "-");
}

TEST_F(Networks, ACardWithNoAddressIsASpareButManyRailsAreNot) {
  add_infiniband(1, "WORKING", 25);
  add_roce(2, "OTHER", 50, false);
  EXPECT_EQ(choice(), "mlx5_0:1:0");
  add_roce(2, "OTHER", 50, false);
  EXPECT_EQ(choice(), "mlx5_1:1:1");
}

TEST_F(Networks, NcclsPrefixesDoNotBringInAnotherNetwork) {
  add_infiniband(1, "COMPUTE", 10, port_is_down);
  add_infiniband(9, "COMPUTE", 100);
  add_infiniband(2, "STORAGE", 100);
  machine.variables["NCCL_IB_HCA"] = "mlx5_0,mlx5_1";
  options.min_ports = 2;
  EXPECT_THAT(codes_of(report()), Contains("too-few-ports"));
}

TEST_F(Networks, APresetDeviceOutranksNcclsList) {
  add_infiniband(2, "COMPUTE", 100);
  add_roce(1, "FRONT", 25);
  machine.variables["TORCH_GLOO_IBV_NAME"] = "mlx5_2";
  for (const char* list : {"mlx5_0,mlx5_1", "^mlx5_2", "mlx5"}) {
    machine.variables["NCCL_IB_HCA"] = list;
    EXPECT_EQ(choice(), "mlx5_2:1:3") << list;
  }
}

TEST_F(Networks, ACabledFabricWithoutItsManagerIsNoSpare) {
  add_roce(1, "MANAGEMENT", 6);
  add_infiniband(1, "COMPUTE", 100, "PORT_INIT (2)");
  EXPECT_THAT(codes_of(report()), ElementsAre("no-subnet-manager"));
}

TEST_F(Networks, NoOtherPortStandsInForADeadRail) {
  add_infiniband(7, "COMPUTE", 100);
  add_infiniband(1, "COMPUTE", 10, port_is_down);
  add_infiniband(2, "STORAGE", 100);
  options.min_ports = 8;
  for (const char* list : {"", "mlx5", "^mlx5_9"}) {
    machine.variables["NCCL_IB_HCA"] = list;
    EXPECT_THAT(codes_of(report()), Contains("too-few-ports")) << list;
  }
  options.device = "mlx5_0,mlx5_1,mlx5_2,mlx5_3,mlx5_4,mlx5_5,mlx5_6,mlx5_8:1";
  EXPECT_EQ(report().outcome, Status::pass);
}

TEST_F(Networks, NcclsListNarrowsUnlessOursDoes) {
  add_infiniband(11, "A", 25);
  add_infiniband(1, "A", 50);
  const std::map<std::string, std::string> choices = {
      {"mlx5_1", "mlx5_11:1:0"},           {"=mlx5_1", "mlx5_1:1:0"},
      {"^mlx5_0,mlx5_1", "mlx5_2:1:0"},    {"^=mlx5_0,mlx5_11", "mlx5_1:1:0"},
      {"mlx5_3:2,mlx5_4:1", "mlx5_4:1:0"}, {"hns", "-"}};
  for (const auto& [list, expected] : choices) {
    machine.variables["NCCL_IB_HCA"] = list;
    EXPECT_EQ(choice(), expected) << list;
  }
  machine.variables["NCCL_IB_HCA"] = "hns";
  EXPECT_THAT(finding_of(report(), "device-not-found").message, HasSubstr("NCCL_IB_HCA=hns"));
  options.device = "mlx5_5";
  EXPECT_EQ(choice(), "mlx5_5:1:0");
}

TEST_F(Networks, ASubnetChoosesThePortAndItsAddress) {
  add_roce(2, "COMPUTE", 100);
  add("STORAGE", roce_port(1, {{1, "::ffff:192.0.2.1, RoCE v2"}, {5, "2001:db8::1, RoCE v2"}}));
  const std::map<std::string, std::string> choices = {{"10.0.1.0/24", "mlx5_1:1:3"},
                                                      {"2001:DB8::/32", "mlx5_2:1:5"},
                                                      {"192.0.2.1", "mlx5_2:1:1"},
                                                      {"10.0.2.0/23", "-"}};
  for (const auto& [subnet, expected] : choices) {
    options.subnet = subnet;
    EXPECT_EQ(choice(), expected) << subnet;
  }
}

TEST_F(Networks, SlowOrDeadRailsNeverMoveANodeToAnotherNetwork) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same layouts every time
  for (int round = 0; round < 100; ++round) {
    clear();
    const auto others = static_cast<int>(random() % 3);
    if (random() % 2 == 0) {
      add_roce(others, "OTHER", 100);
    } else {
      add_infiniband(others, "OTHER", 100);
    }
    add_infiniband(1, "COMPUTE", 100);
    for (int rail = 0; rail < 3; ++rail)
      add_infiniband(1, "COMPUTE", random() % 2 == 0 ? 25 : 100,
                     random() % 2 == 0 ? port_is_down : port_is_active);
    EXPECT_EQ(choice(), "mlx5_" + std::to_string(others) + ":1:0") << "round " << round;
  }
}

}  // namespace
}  // namespace ibdetect
