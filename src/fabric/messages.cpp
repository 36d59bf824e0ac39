#include "fabric/messages.h"

#include <nlohmann/json.hpp>

#include "fabric/launch.h"
#include "fabric/stop.h"

namespace ibdetect::fabric {
namespace {

using Json = nlohmann::json;

constexpr std::size_t longest_text = 2000;
constexpr std::size_t most_lines = 2 * most_endpoints;

void require(bool condition) {
  if (!condition) throw std::invalid_argument("a value is out of range");
}

std::string text_of(const Json& json) {
  return printable(json.get_ref<const std::string&>().substr(0, longest_text));
}

std::string name_of_node(const Json& json) { return as_node_name(text_of(json)); }

template <class Number>
Number number_of(const Json& json, Number most) {
  require(json.is_number_unsigned() &&
          json.get<std::uint64_t>() <= static_cast<std::uint64_t>(most));
  return static_cast<Number>(json.get<std::uint64_t>());
}

template <class Read>
auto list_of(const Json& json, std::size_t most, Read read) {
  require(json.is_array() && json.size() <= most);
  std::vector<decltype(read(json))> items;
  for (const Json& item : json) items.push_back(read(item));
  return items;
}

Json to_json(const Endpoint& endpoint) {
  Json json = {{"device", endpoint.place.device},
               {"port", endpoint.place.port},
               {"link", endpoint.link_layer},
               {"version", endpoint.version},
               {"gateway", endpoint.has_gateway}};
  if (endpoint.address) json["address"] = format_address(*endpoint.address);
  if (endpoint.subnet) json["subnet"] = format_subnet(*endpoint.subnet);
  if (endpoint.partition) json["partition"] = *endpoint.partition;
  if (endpoint.rate_gbps) json["rate"] = *endpoint.rate_gbps;
  return json;
}

Endpoint endpoint_of(const Json& json) {
  Endpoint endpoint;
  endpoint.place.device = text_of(json.at("device"));
  endpoint.place.port = json.at("port").get<int>();
  endpoint.link_layer = number_of(json.at("link"), LinkLayer::ethernet);
  endpoint.version = number_of(json.at("version"), RoceVersion::v2);
  endpoint.has_gateway = json.at("gateway").get<bool>();
  if (json.contains("address")) {
    endpoint.address = parse_address(text_of(json["address"]));
    require(endpoint.address.has_value());
  }
  if (json.contains("subnet")) {
    endpoint.subnet = parse_subnet(text_of(json["subnet"]));
    require(endpoint.subnet.has_value());
  }
  if (json.contains("partition")) endpoint.partition = number_of(json["partition"], 0xffff);
  if (json.contains("rate")) endpoint.rate_gbps = json["rate"].get<double>();
  return endpoint;
}

Json to_json(const Hello& hello) {
  Json endpoints = Json::array();
  for (const Endpoint& endpoint : hello.node.endpoints) endpoints.push_back(to_json(endpoint));
  return {{"node", hello.node.name},
          {"machine", hello.node.machine},
          {"endpoints", endpoints},
          {"failure", hello.failure},
          {"rdma", hello.uses_rdma}};
}

void read(const Json& json, Hello& hello) {
  hello = {{name_of_node(json.at("node")), text_of(json.at("machine")),
            list_of(json.at("endpoints"), most_endpoints, endpoint_of)},
           text_of(json.at("failure")),
           json.at("rdma").get<bool>()};
  require(!hello.node.endpoints.empty() || !hello.failure.empty());
}

Json to_json(const Pulse& pulse) { return {{"node", pulse.node}, {"awaited", pulse.awaited}}; }

void read(const Json& json, Pulse& pulse) {
  pulse = {name_of_node(json.at("node")), text_of(json.at("awaited"))};
}

Json to_json(const Order& order) {
  return {{"step", order.step}, {"endpoint", order.endpoint}, {"cards", order.cards}};
}

void read(const Json& json, Order& order) {
  // A handful of cards always fits into the traffic program's pipe.
  constexpr std::size_t most_cards = 8;
  order = {number_of(json.at("step"), Step::confirm),
           number_of(json.at("endpoint"), most_endpoints),
           list_of(json.at("cards"), most_cards, text_of)};
}

Json to_json(const Reply& reply) {
  return {{"lines", reply.lines}, {"failure", reply.failure}, {"untested", reply.untested}};
}

void read(const Json& json, Reply& reply) {
  reply = {list_of(json.at("lines"), most_lines, text_of), text_of(json.at("failure")),
           json.at("untested").get<bool>()};
}

Json to_json(const FabricFacts& facts) {
  return {{"fault", facts.fault},
          {"cause", facts.cause},
          {"at_fault", facts.nodes_at_fault},
          {"network", facts.network},
          {"passed_over", facts.passed_over},
          {"nodes", facts.nodes},
          {"rounds", facts.rounds}};
}

void read(const Json& json, FabricFacts& facts) {
  facts.fault = number_of(json.at("fault"), FabricFault::untested);
  facts.cause = text_of(json.at("cause"));
  facts.nodes_at_fault = list_of(json.at("at_fault"), most_ranks, name_of_node);
  facts.network = text_of(json.at("network"));
  facts.passed_over = list_of(json.at("passed_over"), most_lines, text_of);
  facts.nodes = number_of(json.at("nodes"), most_ranks);
  facts.rounds = number_of(json.at("rounds"), most_lines);
}

}  // namespace

void throw_damaged(const std::string& path, const std::string& how) {
  throw Stop(FabricFault::damaged_file, path + " is damaged: " + how);
}

template <class Message>
std::string encode(const Message& message) {
  return to_json(message).dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

template <class Message>
Message decode(std::string_view text, const std::string& path) {
  try {
    const auto shallow = [](int depth, Json::parse_event_t, Json&) {
      require(depth <= 3);
      return true;
    };
    Message message;
    read(Json::parse(text, shallow), message);
    return message;
  } catch (const std::exception&) {
    throw_damaged(path, "it is not a message that ib-detect writes");
  }
}

template std::string encode(const Hello&);
template std::string encode(const Pulse&);
template std::string encode(const Order&);
template std::string encode(const Reply&);
template std::string encode(const FabricFacts&);
template Hello decode(std::string_view, const std::string&);
template Pulse decode(std::string_view, const std::string&);
template Order decode(std::string_view, const std::string&);
template Reply decode(std::string_view, const std::string&);
template FabricFacts decode(std::string_view, const std::string&);

}  // namespace ibdetect::fabric
