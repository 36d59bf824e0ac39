#include <gmock/gmock.h>

#include "fake_machine.h"
#include "snapshot/file.h"
#include "snapshot/record/record.h"
#include "snapshot/replay.h"

namespace ibdetect {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

struct Entry {
  std::string address;
  std::string interface;
};

/// A pod whose interface net1 has the addresses 198.51.100.7 and 2001:db8::7.
class OwnAddress : public testing::Test {
 public:
  OwnAddress() {
    for (const char* name : {"lo", "eth0", "net1"}) add_interface(name);
    machine.files["/proc/net/fib_trie"] =
        "Main:\n"
        "  +-- 198.51.100.0/24 2 0 2\n"
        "     |-- 198.51.100.7\n"
        "        /32 host LOCAL\n"
        "     |-- 198.51.100.8\n"
        "        /32 universe UNICAST\n";
    const std::string nowhere(32, '0');
    const auto route = [&](const std::string& last_digit, const std::string& flags) {
      return "20010db800000000000000000000000" + last_digit + " 80 " + nowhere + " 00 " + nowhere +
             " 00000000 00000002 00000000 " + flags + " net1\n";
    };
    machine.files["/proc/net/ipv6_route"] = route("7", "80200001") + route("8", "00000001");
  }

  void add_interface(const std::string& name, const std::string& type = {}) {
    machine.files["/proc/sys/net/ipv4/conf/" + name + "/forwarding"] = "0\n";
    machine.files["/sys/class/net/" + name + "/uevent"] =
        (type.empty() ? "" : "DEVTYPE=" + type + "\n") + "INTERFACE=" + name + "\n";
  }

  void add_adapter(const std::string& name, const std::vector<Entry>& table,
                   const std::string& board = "A") {
    std::map<int, std::string> gids;
    for (const Entry& entry : table) {
      const int index = static_cast<int>(gids.size());
      gids[index] = entry.address + ", RoCE v2";
      machine.files["/sys/class/infiniband/" + name + "/ports/1/gid_attrs/ndevs/" +
                    std::to_string(index)] = entry.interface + "\n";
    }
    devinfo_ += device_text(name) + "\tboard_id:\t" + board + "\n" + roce_port(1, gids);
    machine.set_devinfo(devinfo_);
  }

  FakeMachine machine;
  const Entry ours{"::ffff:198.51.100.7", "net1"};
  const Entry neighbours{"::ffff:198.51.100.8", "net1"};
  const Entry hosts{"::ffff:192.0.2.1", "ens1"};

 private:
  std::string devinfo_;
};

TEST_F(OwnAddress, APodPassesOverTheGidsOfTheHostAndOfItsNeighbours) {
  add_adapter("r0", {{"fe80::1", "ens1"}, hosts, neighbours, ours});
  EXPECT_EQ(selection_of(machine.report()), "r0:1:3");
}

TEST_F(OwnAddress, SoItDoesWithIpv6) {
  add_adapter("r0", {hosts, {"2001:db8::8", "net1"}, {"2001:db8::7", "net1"}});
  EXPECT_EQ(selection_of(machine.report()), "r0:1:2");
}

TEST_F(OwnAddress, TheAdaptersOfOthersAreNeitherALossNorTheMainNetwork) {
  add_adapter("r0", {{"fe80::1", "net1"}, neighbours});
  for (const char* name : {"r1", "r2", "r3", "r4", "r5"}) add_adapter(name, {hosts}, "B");
  add_adapter("r6", {ours});
  const Report report = machine.report();
  EXPECT_EQ(selection_of(report), "r6:1:0");
  EXPECT_THAT(codes_of(report), ElementsAre("default-device-unusable"));
  EXPECT_EQ(report.devices[0].ports[0].passed_over, "in another network namespace");
}

TEST_F(OwnAddress, WithNoAddressOfItsOwnAPodFailsAndSaysWhy) {
  add_adapter("r0", {{"fe80::1", "ens1"}, hosts});
  // The host's interface has the name of one of the pod's.
  add_adapter("r1", {{"fe80::2", "eth0"}, {"::ffff:192.0.2.2", "eth0"}});
  const Report report = machine.report();
  EXPECT_EQ(report.status(Check::port), Status::fail);
  EXPECT_THAT(finding_of(report, "gid-missing").message,
              HasSubstr("r1:1 are in another network namespace"));
  EXPECT_THAT(finding_of(report, "gid-missing").fix, HasSubstr("--network=host"));
}

TEST_F(OwnAddress, APresetDeviceOfAnotherPodIsRefused) {
  add_adapter("r0", {neighbours});
  add_adapter("r1", {ours});
  machine.variables["TORCH_GLOO_IBV_NAME"] = "r0";
  const Report report = machine.report();
  EXPECT_EQ(report.status(Check::port), Status::fail);
  EXPECT_THAT(finding_of(report, "gid-missing").message, HasSubstr("another network namespace"));
}

TEST_F(OwnAddress, WithoutEvidenceNoAddressIsRuledOut) {
  add_adapter("r0", {hosts, neighbours, ours});
  machine.files["/proc/net/fib_trie"].append(65536, ' ');
  EXPECT_EQ(selection_of(machine.report()), "r0:1:1");
  machine.remove("/proc/net/fib_trie");
  EXPECT_EQ(selection_of(machine.report()), "r0:1:1");
  machine.remove("/proc/sys/net");
  EXPECT_EQ(selection_of(machine.report()), "r0:1:0");
}

TEST_F(OwnAddress, ATunnelComesAfterTheInterfaceBondOrVlanWhoseAddressItRepeats) {
  add_interface("overlay", "vxlan");
  add_adapter("r0", {{"fe80::1", "net1"}, {ours.address, "overlay"}, ours});
  for (const char* type : {"", "bond", "vlan"}) {
    add_interface("net1", type);
    EXPECT_EQ(selection_of(machine.report()), "r0:1:2") << type;
    EXPECT_THAT(codes_of(machine.report()), IsEmpty());
  }
}

TEST_F(OwnAddress, ATunnelsIpv4AddressComesAfterTheAdaptersIpv6One) {
  add_interface("overlay", "vxlan");
  add_adapter("r0", {{ours.address, "overlay"}, {"2001:db8::7", "net1"}});
  EXPECT_EQ(selection_of(machine.report()), "r0:1:1");
}

TEST_F(OwnAddress, ARedactedSnapshotHidesTheAddressesAndKeepsTheChoice) {
  add_interface("quux", "vxlan");
  add_adapter("r0", {hosts, neighbours, {ours.address, "quux"}, ours});
  const std::string text = format_snapshot(redact(record(machine, {})));
  EXPECT_THAT(text, Not(HasSubstr("198.51.100")));
  EXPECT_THAT(text, Not(HasSubstr("quux")));
  const Report report = replay(parse_snapshot(text), "", {}).report;
  EXPECT_EQ(report.selected.value_or(Selection{}).gid_index, 3);
}

}  // namespace
}  // namespace ibdetect
