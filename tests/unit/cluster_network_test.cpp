#include "cluster/network.h"

#include <gmock/gmock.h>

#include "cluster/text.h"

namespace ibdetect {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// "rxe0 10.1.0.1/24", followed by "via" if it has a gateway. With no size, no route is known.
Endpoint roce(const std::string& text) {
  const Strings words = split(text, " ");
  Endpoint endpoint;
  endpoint.place = {words.at(0), 1, 0};
  endpoint.link_layer = LinkLayer::ethernet;
  endpoint.version = RoceVersion::v2;
  endpoint.address = parse_address(split(words.at(1), "/").at(0));
  if (words[1].contains('/')) endpoint.subnet = parse_subnet(words[1]);
  endpoint.has_gateway = words.size() > 2;
  return endpoint;
}

class Cluster : public testing::Test {
 public:
  /// Each entry is an endpoint, the best first, or a port that is down, such as "rxe0 down".
  NetworkNode& add(const Strings& entries) {
    NetworkNode& node = nodes.emplace_back();
    node.name = node.identity = "n" + std::to_string(nodes.size());
    for (const std::string& entry : entries) {
      const bool is_down = entry.ends_with(" down");
      const std::string port = split(entry, " ").at(0) + ":1";
      if (!is_down) node.offered.push_back(roce(entry));
      const auto is_known = [&](const PortStatus& known) { return known.name == port; };
      if (std::ranges::none_of(node.ports, is_known))
        node.ports.push_back({port, is_down ? "is down" : ""});
    }
    return node;
  }

  void add_infiniband(int partition, const Strings& entries = {"mlx5_0 fe80::1/64"}) {
    for (Endpoint& endpoint : add(entries).offered) {
      endpoint.link_layer = LinkLayer::infiniband;
      endpoint.partition = partition;
    }
  }

  /// "code: machines" for each fault, and then the remedy.
  [[nodiscard]] Strings verdict() const {
    const NetworkVerdict found = judge_network(nodes);
    Strings lines;
    for (const NetworkFault& fault : found.faults)
      lines.push_back(fault.code + ": " + join(fault.machines, " "));
    if (!found.remedy.empty()) lines.push_back(join(found.remedy, " "));
    return lines;
  }

  NetworkNodes nodes;
};

TEST_F(Cluster, TwoRailsInOrderAreNoFault) {
  add({"rxe0 10.1.0.1/24", "rxe1 10.2.0.1/24", "rxe0 fe80::1/64"});
  add({"rxe0 10.1.0.2/24", "rxe1 10.2.0.2/24", "rxe0 fe80::2/64"});
  EXPECT_THAT(verdict(), IsEmpty());
}

TEST_F(Cluster, ARoutedFabricIsNoFaultUntilANodeLacksItsGateway) {
  add({"rxe0 10.1.1.1/24 via"});
  add({"rxe0 10.1.2.1/24 via"});
  add({"rxe0 10.1.3.1/24 via"});
  EXPECT_THAT(verdict(), IsEmpty());
  add({"rxe0 10.1.1.2/24"});
  EXPECT_THAT(verdict(), ElementsAre("no-common-network: n4"));
}

TEST_F(Cluster, LinkLocalAddressesDoNotJoinSeparateSubnets) {
  add({"rxe0 10.1.0.1/24", "rxe0 fe80::1/64"});
  add({"rxe0 10.2.0.1/24", "rxe0 fe80::2/64"});
  EXPECT_THAT(verdict(), ElementsAre("no-common-network: n2"));
}

TEST_F(Cluster, SwappedRailsAreNamedAndASubnetServes) {
  add({"rxe0 10.2.0.1/24", "rxe1 10.1.0.1/24"});
  add({"rxe0 10.1.0.2/24", "rxe1 10.2.0.2/24"});
  add({"rxe0 10.1.0.3/24", "rxe1 10.2.0.3/24"});
  EXPECT_THAT(verdict(), ElementsAre("choices-differ: n1", "rail-swapped: n1", "rail-swapped: n1",
                                     "--subnet 10.2.0.0/24"));
}

TEST_F(Cluster, OtherNamesForTheSameRailsAreNoFault) {
  add({"mlx5_0 10.1.0.1/24", "mlx5_1 10.2.0.1/24"});
  add({"mlx5_0 10.1.0.2/24", "mlx5_1 10.2.0.2/24"});
  add({"rocep1s0 10.1.0.3/24", "rocep2s0 10.2.0.3/24"});
  EXPECT_THAT(verdict(), IsEmpty());
}

TEST_F(Cluster, ARailThatIsDownUnaddressedOrMissingLeavesTheOther) {
  for (const char* first : {"rxe0 down", "rxe0 fe80::3/64", "rxe1 fe80::3/64"}) {
    nodes.clear();
    add({"rxe0 10.1.0.1/24", "rxe1 10.2.0.1/24"});
    add({"rxe0 10.1.0.2/24", "rxe1 10.2.0.2/24"});
    add({"rxe1 10.2.0.3/24", first});
    EXPECT_THAT(verdict(),
                ElementsAre("choices-differ: n3", "rail-down: n3", "--subnet 10.2.0.0/24"))
        << first;
  }
}

TEST_F(Cluster, ASparePortMayBeDownOrUnaddressed) {
  add({"rxe1 10.2.0.1/24", "rxe0 fe80::1/64"});
  add({"rxe1 10.2.0.2/24", "rxe0 down"});
  EXPECT_THAT(verdict(), IsEmpty());
  nodes.pop_back();
  add({"rxe0 10.2.0.2/24"});
  EXPECT_THAT(verdict(), IsEmpty());
}

TEST_F(Cluster, ADeviceServesWhereAddressesDoNotTellRailsApart) {
  add_infiniband(0xffff, {"mlx5_0 fe80::1/64", "mlx5_1 fe80::2/64"});
  add_infiniband(0xffff, {"mlx5_0 down", "mlx5_1 fe80::4/64"});
  EXPECT_THAT(verdict(), ElementsAre("rail-down: n2", "--device mlx5_1:1"));
}

TEST_F(Cluster, AManagementAddressThatComesFirstIsPassedOver) {
  add({"rxe0 192.168.7.1/24 via", "rxe0 10.1.1.1/24 via"});
  add({"rxe0 10.1.1.2/24"});
  EXPECT_THAT(verdict(), ElementsAre("choices-differ: n2", "--subnet 10.1.1.0/24"));
}

TEST_F(Cluster, TheFamilyThatAllHaveIsFoundOnARoutedFabric) {
  add({"rxe0 10.1.0.1/24", "rxe0 fd00:0:0:1::1/64 via"});
  add({"rxe0 fd00:0:0:2::1/64 via"});
  EXPECT_THAT(verdict(), ElementsAre("choices-differ: n2", "--subnet fd00::/56"));
  add({"rxe0 10.1.0.3/24"});
  EXPECT_THAT(verdict(), ElementsAre("no-common-family: n2"));
}

TEST_F(Cluster, AnAddressOnTwoMachinesIsNamed) {
  add({"rxe0 10.1.0.1/24", "rxe1 10.2.0.1/24"});
  add({"rxe0 10.1.0.2/24", "rxe1 10.2.0.2/24"});
  add({"rxe0 10.1.0.1/24", "rxe1 10.2.0.3/24"});
  EXPECT_THAT(verdict(), ElementsAre("duplicate-address: n1 n3", "--subnet 10.2.0.0/24"));
  nodes[2].identity = nodes[0].identity;
  EXPECT_THAT(verdict(), IsEmpty());
}

TEST_F(Cluster, StandInsAreNoDuplicates) {
  add({"rxe0 10.18.85.85"}).redacted = true;
  add({"rxe0 10.18.85.85"}).redacted = true;
  EXPECT_THAT(verdict(), IsEmpty());
  EXPECT_THAT(judge_network(nodes).redacted, ElementsAre("n1", "n2"));
}

TEST_F(Cluster, ASnapshotWithoutRoutesRaisesNoAlarmAndHidesNone) {
  add({"rxe0 10.9.0.1"});
  add({"rxe0 10.8.0.1"});
  add({"rxe0 10.1.0.1/24"});
  EXPECT_THAT(verdict(), IsEmpty());
  EXPECT_THAT(judge_network(nodes).without_routes, ElementsAre("n1", "n2"));
  add({"rxe0 10.2.0.1/24"});
  EXPECT_THAT(verdict(), ElementsAre("no-common-network: n4"));
}

TEST_F(Cluster, PartitionsMustMatch) {
  add_infiniband(0x8001);
  add_infiniband(0x8001);
  EXPECT_THAT(verdict(), IsEmpty());
  add_infiniband(0x8002);
  EXPECT_THAT(verdict(), ElementsAre("no-common-network: n3", "partition-differs: n3"));
}

TEST_F(Cluster, TheTextStaysShortOnManyNodes) {
  Comparison comparison;
  for (int at = 0; at < 2000; ++at) {
    const std::string subnet = std::to_string(at / 500) + "." + std::to_string(at / 2 % 250);
    const std::string name =
        add({"rxe0 10." + subnet + ".1/24", at % 3 == 0 ? "rxe1 down" : "rxe1 fe80::1/64"}).name;
    comparison.groups.push_back({{name}, "enabled", {}});
    comparison.falling_short.push_back({name, name, "port: too slow"});
  }
  comparison.network = judge_network(nodes);
  EXPECT_EQ(comparison.network.faults.size(), 1001U);
  const Strings lines = split(render_text(comparison), "\n");
  EXPECT_LT(lines.size(), 100U);
  for (const std::string& line : lines) EXPECT_LE(line.size(), 100U) << line;
}

}  // namespace
}  // namespace ibdetect
