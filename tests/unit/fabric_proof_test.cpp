// The agreement and the proof, against simulated cables.

#include <gmock/gmock.h>

#include <map>
#include <random>
#include <set>

#include "fabric/links.h"
#include "fabric/proof.h"

namespace ibdetect::fabric {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// `address` is as in `ip addr`: "10.0.0.1/24".
Endpoint roce(const std::string& device, const std::string& address, bool gateway = false) {
  Endpoint endpoint;
  endpoint.place = {device, 1, 1};
  endpoint.link_layer = LinkLayer::ethernet;
  endpoint.version = RoceVersion::v2;
  endpoint.address = parse_address(address.substr(0, address.find('/')));
  endpoint.subnet = parse_subnet(address);
  endpoint.has_gateway = gateway;
  return endpoint;
}

Endpoint infiniband(const std::string& device, const std::string& guid, int partition = 0xffff) {
  Endpoint endpoint = roce(device, "fe80::" + guid + "/64");
  endpoint.link_layer = LinkLayer::infiniband;
  endpoint.version = RoceVersion::unknown;
  endpoint.partition = partition;
  return endpoint;
}

Nodes nodes_with(const std::vector<std::vector<Endpoint>>& lists) {
  Nodes nodes;
  for (const auto& endpoints : lists) {
    const std::string name = "n" + std::to_string(nodes.size());
    nodes.push_back({name, name, endpoints});
  }
  return nodes;
}

Nodes cluster(std::size_t size, std::size_t rails = 1) {
  std::vector<std::vector<Endpoint>> lists(size);
  for (std::size_t node = 0; node < size; ++node) {
    for (std::size_t rail = 0; rail < rails; ++rail) {
      lists[node].push_back(infiniband("mlx5_" + std::to_string(rail),
                                       std::to_string(rail + 1) + ":" + std::to_string(node)));
    }
  }
  return nodes_with(lists);
}

/// A node, and the position of one of its endpoints.
using End = std::pair<std::size_t, std::size_t>;

/// Plays every node's traffic program.
struct Cables {
  std::function<bool(End, End)> joins = [](End, End) { return true; };
  std::map<std::size_t, Reply> broken;
  std::size_t rounds = 0;
  std::map<std::size_t, Strings> partners;

  Reply answer(std::size_t node, const Order& order) {
    if (broken.contains(node)) return broken[node];
    if (order.step == Step::connect) partners[node] = order.cards;
    Reply reply{Strings(order.cards.size()), {}, false};
    EXPECT_LE(order.cards.size(), 4U);
    for (std::size_t i = 0; i < order.cards.size(); ++i) {
      if (order.step == Step::open) {
        reply.lines[i] = std::to_string(node) + " " + std::to_string(order.endpoint);
      } else if (order.step == Step::send) {
        const Strings card = split(partners[node][i], " ");
        const bool works = !card.empty() && joins({node, order.endpoint},
                                                  {std::stoul(card[0]), std::stoul(card[1])});
        reply.lines[i] = works ? "" : "retry counter exceeded";
      }
    }
    return reply;
  }

  Proof test(const Nodes& nodes) {
    return prove(nodes, [this](const std::vector<Order>& orders) {
      ++rounds;
      std::vector<Reply> replies;
      replies.reserve(orders.size());
      for (const Order& order : orders) replies.push_back(answer(replies.size(), order));
      return replies;
    });
  }
};

Cables without(const std::set<std::size_t>& bad) {
  Cables cables;
  cables.joins = [bad](End one, End other) {
    return bad.count(one.first) + bad.count(other.first) == 0;
  };
  return cables;
}

/// The same cases on every run.
std::mt19937 seeded(unsigned seed) { return std::mt19937(seed); }

TEST(Agreement, MatchesSwappedRailsBySubnet) {
  const Nodes nodes = nodes_with({{roce("a", "10.0.0.1/24"), roce("b", "10.0.1.1/24")},
                                  {roce("a", "10.0.1.2/24"), roce("b", "10.0.0.2/24")}});
  EXPECT_THAT(rank_networks(nodes), ElementsAre(Network{0, 1}, Network{1, 0}));
}

TEST(Agreement, PassesOverAManagementAddressThatOnlyOneNodeHas) {
  const Nodes nodes = nodes_with(
      {{roce("a", "172.16.0.1/24", true), roce("a", "10.0.0.1/24")}, {roce("a", "10.0.0.2/24")}});
  EXPECT_EQ(rank_networks(nodes).at(0), (Network{1, 0}));
}

TEST(Agreement, TakesIpv6WhereOneNodeHasNothingElse) {
  const Nodes nodes =
      nodes_with({{roce("a", "10.0.0.1/24"), roce("a", "fd00::1/64"), roce("a", "fe80::1/64")},
                  {roce("a", "fd00::2/64"), roce("a", "fe80::2/64")}});
  EXPECT_THAT(rank_networks(nodes), ElementsAre(Network{1, 0}, Network{2, 1}));
}

TEST(Agreement, PrefersARoutedFabricToLinkLocalAddressesAndKeepsItsRails) {
  const Nodes nodes = nodes_with(
      {{roce("a", "fe80::1/64"), roce("a", "10.1.1.1/31", true), roce("b", "10.2.1.1/31", true)},
       {roce("a", "fe80::2/64"), roce("d", "10.2.2.1/31", true), roce("c", "10.1.2.1/31", true)}});
  EXPECT_THAT(rank_networks(nodes), ElementsAre(Network{1, 2}, Network{2, 1}, Network{0, 0}));
}

TEST(Agreement, PrefersTheRailThatIsFastOnEveryNode) {
  Nodes nodes = cluster(3, 2);
  for (Node& node : nodes) node.endpoints[0].rate_gbps = node.endpoints[1].rate_gbps = 400;
  nodes[2].endpoints[0].rate_gbps = 200;
  EXPECT_EQ(rank_networks(nodes).at(0), (Network{1, 1, 1}));
}

TEST(Agreement, PrefersTheRailThatIsUpOnEveryNode) {
  Nodes nodes = cluster(3, 2);
  nodes[1].endpoints.erase(nodes[1].endpoints.begin());
  EXPECT_EQ(rank_networks(nodes).at(0), (Network{1, 0, 1}));
}

TEST(Agreement, NamesTheNodeInAnotherPartition) {
  const Nodes nodes = nodes_with({{infiniband("a", "1", 0x8002)},
                                  {infiniband("a", "2", 0x8001)},
                                  {infiniband("a", "3", 0x8001)}});
  const FabricFacts facts = Cables().test(nodes).facts;
  EXPECT_EQ(facts.fault, FabricFault::no_network);
  EXPECT_THAT(facts.nodes_at_fault, ElementsAre("n0"));
  EXPECT_THAT(facts.cause, HasSubstr("n0 has InfiniBand partition 0x8002, but n1 has"));
}

TEST(Agreement, RefusesARepeatedAddressEvenOnNodesThatTheTestsWouldNotPair) {
  Nodes nodes = cluster(16);
  nodes[9].endpoints = nodes[2].endpoints;
  const Proof proof = Cables().test(nodes);
  EXPECT_EQ(proof.facts.fault, FabricFault::duplicate_address);
  EXPECT_THAT(proof.facts.nodes_at_fault, ElementsAre("n2", "n9"));
  EXPECT_THAT(proof.network, IsEmpty());

  nodes[9].machine = nodes[2].machine;  // two containers that share an adapter
  EXPECT_EQ(Cables().test(nodes).facts.fault, FabricFault::none);
}

TEST(Agreement, RefusesAnAddressThatAnotherNodeHasOnItsOtherPort) {
  const Nodes nodes = nodes_with(
      {{roce("a", "10.0.0.1/24")}, {roce("a", "10.0.0.2/24"), roce("b", "10.0.0.1/24")}});
  EXPECT_EQ(Cables().test(nodes).facts.fault, FabricFault::duplicate_address);
}

Nodes random_nodes(std::mt19937& random) {
  std::vector<std::vector<Endpoint>> lists(1 + random() % 5);
  int serial = 0;
  for (auto& endpoints : lists) {
    for (auto left = 1 + random() % 4; left > 0; --left) {
      const std::string host = std::to_string(++serial);
      const std::string net = std::to_string(random() % 2);
      const std::string device = "dev" + std::to_string(random() % 3);
      const std::array<Endpoint, 4> kinds = {
          roce(device, "10.0." + net + "." + host + "/24", random() % 2 == 0),
          roce(device, "fd0" + net + "::" + host + "/64"), roce(device, "fe80::" + host + "/64"),
          infiniband(device, host)};
      endpoints.push_back(kinds.at(random() % kinds.size()));
    }
  }
  return nodes_with(lists);
}

std::set<std::string> common(const Nodes& nodes, std::string (*label)(const Endpoint&)) {
  std::map<std::string, std::set<std::string>> holders;
  for (const Node& node : nodes) {
    for (const Endpoint& endpoint : node.endpoints) holders[label(endpoint)].insert(node.name);
  }
  std::set<std::string> labels;
  for (const auto& [name, holding] : holders) {
    if (holding.size() == nodes.size()) labels.insert(name);
  }
  return labels;
}

std::string wire_of(const Endpoint& endpoint) {
  return describe_kind(endpoint) + format_subnet(endpoint.subnet.value_or(Subnet()));
}

TEST(AgreementProperty, OffersJustTheKindsThatAllNodesHaveInAnyOrderOfNodes) {
  auto random = seeded(1);
  for (int i = 0; i < 2000; ++i) {
    Nodes nodes = random_nodes(random);
    const auto expected = common(nodes, describe_kind);
    std::ranges::shuffle(nodes, random);
    std::set<std::string> offered;
    for (const Network& network : rank_networks(nodes)) {
      std::set<std::string> kinds;
      for (std::size_t node = 0; node < nodes.size(); ++node) {
        kinds.insert(describe_kind(nodes[node].endpoints.at(network.at(node))));
      }
      ASSERT_EQ(kinds.size(), 1U) << "case " << i;
      offered.merge(kinds);
    }
    ASSERT_EQ(offered, expected) << "case " << i;
  }
}

TEST(AgreementProperty, PassesExactlyWhenSomeWireJoinsAllNodes) {
  auto random = seeded(2);
  int passes = 0;
  for (int i = 0; i < 2000; ++i) {
    const Nodes nodes = random_nodes(random);
    const auto wire = [&](End end) { return wire_of(nodes[end.first].endpoints[end.second]); };
    Cables cables;
    cables.joins = [&](End one, End other) { return wire(one) == wire(other); };
    const Proof proof = cables.test(nodes);
    const bool passed = proof.facts.fault == FabricFault::none;
    ASSERT_EQ(passed, !common(nodes, wire_of).empty()) << "case " << i;
    ASSERT_EQ(passed, proof.facts.nodes_at_fault.empty()) << "case " << i;
    for (std::size_t node = 0; passed && node < nodes.size(); ++node) {
      ASSERT_EQ(wire({node, proof.network.at(node)}), wire({0, proof.network[0]})) << "case " << i;
    }
    passes += passed ? 1 : 0;
  }
  EXPECT_THAT(passes, testing::AllOf(testing::Gt(500), testing::Lt(1500)));
}

TEST(ProofProperty, NamesTheBadNodesAndNoOthers) {
  auto random = seeded(3);
  for (int i = 0; i < 500; ++i) {
    const std::size_t size = 3 + random() % 60;
    std::set<std::size_t> bad;
    for (auto left = 1 + random() % (size / 3); left > 0; --left) bad.insert(random() % size);
    Strings names;
    for (const std::size_t node : bad) names.push_back("n" + std::to_string(node));
    ASSERT_EQ(without(bad).test(cluster(size)).facts.nodes_at_fault, names) << size << " nodes";
  }
}

TEST(Proof, ClearsAGoodNodeWhosePartnersAreAllBad) {
  EXPECT_THAT(without({1, 4, 12, 15}).test(cluster(16)).facts.nodes_at_fault,
              ElementsAre("n1", "n4", "n12", "n15"));
}

TEST(Proof, NamesThePairWhenNothingTellsThemApart) {
  EXPECT_THAT(without({1}).test(cluster(2)).facts.nodes_at_fault, ElementsAre("n0", "n1"));
  Cables cables;
  cables.joins = [](End one, End other) { return one.first * other.first != 42; };
  EXPECT_THAT(cables.test(cluster(16)).facts.nodes_at_fault, ElementsAre("n6", "n7"));
}

TEST(Proof, NamesTheSmallerSideOfASplitFabric) {
  Cables cables;
  cables.joins = [](End one, End other) { return (one.first < 3) == (other.first < 3); };
  EXPECT_THAT(cables.test(cluster(16)).facts.nodes_at_fault, ElementsAre("n0", "n1", "n2"));
}

TEST(Proof, NamesOnlyTheOneOfTwoNodesThatFailsByItself) {
  Cables cables;
  cables.broken[1] = {{}, "ibv_reg_mr: Cannot allocate memory", false};
  const FabricFacts facts = cables.test(cluster(2)).facts;
  EXPECT_EQ(facts.fault, FabricFault::traffic);
  EXPECT_THAT(facts.nodes_at_fault, ElementsAre("n1"));
  EXPECT_THAT(facts.cause, HasSubstr("ibv_reg_mr"));

  cables.broken[1].untested = true;
  EXPECT_EQ(cables.test(cluster(2)).facts.fault, FabricFault::untested);
}

TEST(Proof, FindsCablesThatAreSwappedOnOneNode) {
  for (const std::size_t size : {2U, 16U}) {
    const auto fabric = [](End end) { return end.first == 1 ? 1 - end.second : end.second; };
    Cables cables;
    cables.joins = [&](End one, End other) { return fabric(one) == fabric(other); };
    const Proof proof = cables.test(cluster(size, 2));
    Network expected(size, 0);
    expected[1] = 1;
    EXPECT_EQ(proof.network, expected);
    EXPECT_EQ(proof.facts.passed_over.size(), 2U);
  }
}

TEST(Proof, ReachesRailsWhoseRoutesAreNotInTheMainTable) {
  std::vector<std::vector<Endpoint>> lists(2);
  for (std::size_t i = 0; i < 16; ++i) {
    const std::string device = "mlx5_" + std::to_string(i / 2);
    lists[i % 2].push_back(roce(device, "10.0." + std::to_string(i) + ".1/31"));
    lists[i % 2].push_back(roce(device, "fe80::1:" + std::to_string(i) + "/64"));
  }
  Cables cables;
  cables.joins = [](End one, End) { return one.second % 2 == 0; };
  EXPECT_EQ(cables.test(nodes_with(lists)).network, (Network{0, 0}));
}

TEST(Proof, TakesTheSameRoundsForAnyNumberOfNodes) {
  for (const std::size_t size : {64U, 1024U}) {
    Cables healthy;
    EXPECT_EQ(healthy.test(cluster(size)).facts.fault, FabricFault::none);
    EXPECT_EQ(healthy.rounds, 3U);
    Cables hopeless = without({5});
    EXPECT_THAT(hopeless.test(cluster(size, 12)).facts.nodes_at_fault, ElementsAre("n5"));
    EXPECT_EQ(hopeless.rounds, 6 * most_trials);
  }
}

TEST(Proof, TestsALoneNodeAgainstItself) {
  EXPECT_EQ(Cables().test(cluster(1)).network, Network{0});
  EXPECT_THAT(without({0}).test(cluster(1)).facts.nodes_at_fault, ElementsAre("n0"));
}

}  // namespace
}  // namespace ibdetect::fabric
