#include <gmock/gmock.h>

#include "fake_machine.h"

namespace ibdetect {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* ipv4 = "::ffff:192.0.2.1, RoCE v2";

class PortCheck : public testing::Test {
 public:
  Report with(const std::string& devinfo) {
    machine.set_devinfo(devinfo);
    return machine.report(options);
  }
  Report with_gids(const std::map<int, std::string>& gids) {
    return with(device_text("r0") + roce_port(1, gids));
  }
  Report with_memlock(const std::string& limits) {
    machine.facts["memlock"] = limits;
    return with(device_text("a") + ib_port(1));
  }

  FakeMachine machine;
  Options options;
};

TEST_F(PortCheck, PrefersInfinibandThenRateThenNameThenPort) {
  EXPECT_EQ(selection_of(
                with(device_text("a") + roce_port(1, {{1, ipv4}}) + device_text("b") + ib_port(1))),
            "b:1:0");
  EXPECT_EQ(selection_of(with(device_text("a") + ib_port(1) + device_text("b") +
                              ib_port(1, port_is_active, 50))),
            "b:1:0");
  EXPECT_EQ(selection_of(with(device_text("m_10") + ib_port(1) + device_text("m_2") + ib_port(1))),
            "m_2:1:0");
  EXPECT_EQ(selection_of(with(device_text("a") + ib_port(2) + ib_port(1))), "a:1:0");
}

TEST_F(PortCheck, PrefersIpv4ThenGlobalThenLinkLocalGids) {
  std::map<int, std::string> gids = {{0, "fe80::1, RoCE v1"},
                                     {1, "fe80::1, RoCE v2"},
                                     {4, "2001:db8::1, RoCE v2"},
                                     {6, "::ffff:192.0.2.1, RoCE v1"},
                                     {7, "::ffff:169.254.0.9, RoCE v2"},
                                     {9, ipv4}};
  EXPECT_EQ(selection_of(with_gids(gids)), "r0:1:9");
  gids.erase(9);
  EXPECT_EQ(selection_of(with_gids(gids)), "r0:1:4");
  EXPECT_THAT(codes_of(with_gids(gids)), IsEmpty());
  gids.erase(4);
  EXPECT_EQ(selection_of(with_gids(gids)), "r0:1:1");
  EXPECT_THAT(codes_of(with_gids(gids)), ElementsAre("gid-link-local"));
}

TEST_F(PortCheck, RoceNeedsAGidThatAQueuePairCanUse) {
  EXPECT_THAT(codes_of(with_gids({})), ElementsAre("gid-missing"));
  EXPECT_EQ(with_gids({{256, ipv4}}).status(Check::port), Status::fail);
}

TEST_F(PortCheck, ALinkLocalV2GidIsUselessWithIpv6Off) {
  machine.files["/sys/class/infiniband/r0/ports/1/gid_attrs/ndevs/0"] = "eth2\n";
  machine.files["/proc/sys/net/ipv6/conf/eth2/disable_ipv6"] = "1\n";
  EXPECT_EQ(finding_of(with_gids({{0, "fe80::1, RoCE v2"}}), "gid-missing").fix,
            "sudo ip addr add ADDRESS/PREFIX dev eth2");
  EXPECT_EQ(selection_of(with_gids({{0, "fe80::1, RoCE v1"}, {1, "fe80::1, RoCE v2"}})), "r0:1:0");
}

TEST_F(PortCheck, ADownPortLeavesTheBuildEnabledAndSaysSo) {
  const Report report =
      with(device_text("a") + ib_port(1, port_is_down) + ib_port(2, "PORT_INIT (2)"));
  EXPECT_TRUE(report.enabled);
  EXPECT_EQ(report.status(Check::port), Status::fail);
  EXPECT_THAT(codes_of(report), ElementsAre("no-subnet-manager", "port-down"));
  EXPECT_THAT(report.reason, HasSubstr("a job would fail now"));
}

TEST_F(PortCheck, AStateThatWasNotPrintedIsUnknownUnlessSysfsHasIt) {
  const std::string stateless = device_text("a") + "port: 1\nlink_layer: InfiniBand\n";
  EXPECT_EQ(with(stateless).status(Check::port), Status::unknown);
  EXPECT_THAT(codes_of(with(stateless)), ElementsAre("port-state-unknown"));
  machine.files["/sys/class/infiniband/a/ports/1/state"] = "4: ACTIVE\n";
  EXPECT_EQ(with(stateless).status(Check::port), Status::pass);
}

TEST_F(PortCheck, GloosDefaultIsFirstInByteOrder) {
  const Report report =
      with(device_text("m_2") + ib_port(1) + device_text("m_10") + ib_port(1, port_is_down));
  EXPECT_THAT(finding_of(report, "default-device-unusable").message, HasSubstr("m_10"));
  EXPECT_THAT(codes_of(with(device_text("m_2") + ib_port(1, port_is_down) + device_text("m_10") +
                            ib_port(1))),
              ElementsAre("port-down"));
}

TEST_F(PortCheck, DeviceNarrowsTheSelection) {
  const std::string two =
      device_text("a") + ib_port(1) + device_text("b") + ib_port(1) + ib_port(2);
  options.device = "b";
  EXPECT_EQ(selection_of(with(two)), "b:1:0");
  options.device = "b:2";
  EXPECT_EQ(finding_of(with(two), "pytorch-port-unsupported").fix, "For PyTorch, add --device a:1");
  options.device = "c";
  EXPECT_THAT(codes_of(with(two)), ElementsAre("device-not-found"));
  EXPECT_EQ(selection_of(with(two)), "-");
}

TEST_F(PortCheck, MinimumsTightenAndRequireIt) {
  const std::string two =
      device_text("a") + ib_port(1) + device_text("b") + ib_port(1, port_is_active, 50);
  options.min_ports = 2;
  EXPECT_EQ(with(two).outcome, Status::pass);
  options.min_rate = 200;
  EXPECT_EQ(with(two).outcome, Status::fail);
  EXPECT_THAT(codes_of(with(two)), ElementsAre("rate-too-low"));
  options.min_ports = 3;
  EXPECT_THAT(codes_of(with(two)), ElementsAre("too-few-ports"));
  options.min_ports = 0;
  EXPECT_EQ(selection_of(with(two)), "b:1:0");
  EXPECT_EQ(with("hca_id: a\nport: 1\nstate: PORT_ACTIVE (4)\n").outcome, Status::unknown);
}

TEST_F(PortCheck, MinMemlockMovesTheBar) {
  options.min_memlock = 1048576;
  EXPECT_EQ(with_memlock("1048575 1048575").status(Check::port), Status::fail);
  EXPECT_THAT(codes_of(with_memlock("1048576 1048576")), IsEmpty());
  options.min_memlock = std::uint64_t{4} << 30;
  EXPECT_EQ(with_memlock("2147483648 2147483648").status(Check::port), Status::fail);
}

TEST_F(PortCheck, RootNeedsItsOwnLineInLimitsConf) {
  machine.files["/proc/self/status"] = "Uid:\t0\t0\n";
  EXPECT_THAT(finding_of(with_memlock("65536 65536"), "memlock-low").fix,
              HasSubstr("'root - memlock unlimited'"));
}

TEST_F(PortCheck, MemlockFailsBelowOneGibibyte) {
  EXPECT_EQ(with_memlock("1073741823 1073741823").status(Check::port), Status::fail);
  EXPECT_EQ(with_memlock("1073741824 1073741824").status(Check::port), Status::pass);
  EXPECT_THAT(finding_of(with_memlock("8388608 8388608"), "memlock-low").fix,
              HasSubstr("limits.conf"));
  EXPECT_EQ(finding_of(with_memlock("8388608 unlimited"), "memlock-low").fix,
            "ulimit -l unlimited");
  EXPECT_THAT(codes_of(with_memlock("68719476736 68719476736")), IsEmpty());
}

TEST_F(PortCheck, CapIpcLockCountsOnlyInTheFirstUserNamespace) {
  machine.files["/proc/self/status"] = "CapEff:\t0000000000004000\n";
  machine.files["/proc/self/uid_map"] = "         0          0 4294967295\n";
  EXPECT_THAT(codes_of(with_memlock("0 0")), IsEmpty());
  machine.files["/proc/self/uid_map"] = "         0       1000          1\n";
  EXPECT_THAT(codes_of(with_memlock("0 0")), ElementsAre("memlock-low"));
}

TEST_F(PortCheck, TrafficIsUnknownWithoutItsProgram) {
  options.require = {Check::traffic};
  const std::string one = device_text("a") + ib_port(1);
  EXPECT_EQ(with(one).outcome, Status::unknown);
  machine.add_program("/usr/bin/ib-detect-traffic", "ok\n");
  EXPECT_EQ(with(one).outcome, Status::pass);
  machine.add_program("/usr/bin/ib-detect-traffic", "failed: ibv_modify_qp: Invalid argument\n", "",
                      1);
  EXPECT_THAT(finding_of(with(one), "traffic-failed").message, HasSubstr("ibv_modify_qp"));
  machine.add_program("/usr/bin/ib-detect-traffic", "", "error while loading shared libraries",
                      127);
  EXPECT_EQ(with(one).outcome, Status::unknown);
}

TEST_F(PortCheck, AGlooWithoutTheTransportDisablesIt) {
  options.with = {Check::gloo};
  const std::string one = device_text("a") + ib_port(1);
  EXPECT_THAT(codes_of(with(one)), ElementsAre("gloo-missing"));
  machine.files["/usr/lib/libgloo.a"] = "";
  machine.files["/usr/include/gloo/config.h"] = "#define GLOO_HAVE_TRANSPORT_IBVERBS 1\n";
  EXPECT_THAT(codes_of(with(one)), ElementsAre("gloo-missing"));
  machine.files["/usr/lib/libgloo.a"] = std::string(empty_library) + "_ZN4gloo7Context";
  EXPECT_THAT(codes_of(with(one)), ElementsAre("gloo-no-ibverbs"));
  machine.files["/usr/lib/libgloo.a"] += "_ZN4gloo9transport7ibverbs12CreateDeviceERKNS1_4attrE";
  EXPECT_THAT(codes_of(with(one)), ElementsAre("gloo-old"));
  machine.files["/usr/include/gloo/transport/ibverbs/unbound_buffer.h"] = "";
  EXPECT_TRUE(with(one).enabled);
  EXPECT_THAT(codes_of(with(one)), IsEmpty());
  machine.files["/usr/include/gloo/config.h"] = "#define GLOO_HAVE_TRANSPORT_IBVERBS 0\n";
  EXPECT_FALSE(with(one).enabled);
}

TEST_F(PortCheck, AnAmpleHardLimitNeedsNoRoot) {
  EXPECT_EQ(finding_of(with_memlock("65536 2147483648"), "memlock-low").fix, "ulimit -l 2097152");
}

TEST_F(PortCheck, AnMtuBelowGloosMakesAPortUnusable) {
  const std::string small = device_text("a") + ib_port(1) + "active_mtu: 512 (2)\n";
  EXPECT_THAT(codes_of(with(small)), ElementsAre("mtu-low"));
  EXPECT_EQ(with(small).status(Check::port), Status::fail);
  EXPECT_EQ(selection_of(with(small + device_text("b") + ib_port(1))), "b:1:0");
}

TEST_F(PortCheck, ALimitedPartitionKeyMakesAPortUnusable) {
  const std::string one = device_text("a") + ib_port(1);
  machine.files["/sys/class/infiniband/a/ports/1/pkeys/0"] = "0x7fff\n";
  machine.files["/sys/class/infiniband/a/ports/1/pkeys/1"] = "0x8003\n";
  EXPECT_THAT(codes_of(with(one)), ElementsAre("partition-limited"));
  EXPECT_EQ(selection_of(with(one)), "-");
  machine.files["/sys/class/infiniband/a/ports/1/pkeys/0"] = "0x8003\n";
  EXPECT_EQ(selection_of(with(one)), "a:1:0");
}

TEST_F(PortCheck, TheRateInSysfsBeatsAnOldTools) {
  options.min_rate = 800;
  const std::string one = device_text("a") + ib_port(1, port_is_active, 100);
  EXPECT_EQ(with(one).outcome, Status::fail);
  machine.files["/sys/class/infiniband/a/ports/1/rate"] = "800 Gb/sec (4X XDR)\n";
  EXPECT_EQ(with(one).outcome, Status::pass);
}

TEST_F(PortCheck, NoFixStartsASubnetManager) {
  const std::string waiting = device_text("a") + ib_port(1, "PORT_INIT (2)");
  const auto fix = [&](const std::string& devinfo) {
    return finding_of(with(devinfo), "no-subnet-manager").fix;
  };
  EXPECT_THAT(fix(waiting), testing::StartsWith("sudo sminfo -C a -P 1  #"));
  EXPECT_THAT(fix(waiting + device_text("b") + ib_port(1)), HasSubstr("do not start another"));
  EXPECT_THAT(fix(waiting + "sm_lid: 7\n"), HasSubstr("do not start another"));
  machine.add_kernel_device("a", 0, "hfi1");
  EXPECT_THAT(fix(waiting), HasSubstr("opafm"));
  EXPECT_THAT(fix(waiting), testing::Not(HasSubstr("opensm")));
}

}  // namespace
}  // namespace ibdetect
