#pragma once

#include <string>
#include <vector>

#include "model/endpoint.h"
#include "support/text.h"

// What the snapshots of several nodes show of the network between them. Everything here is pure,
// and takes time in proportion to the number of nodes.
namespace ibdetect {

struct PortStatus {
  std::string name;     ///< such as mlx5_0:1
  std::string trouble;  ///< such as "is down"; empty if it is usable, or if that is not known
};

/// One node, as its snapshot shows it.
struct NetworkNode {
  std::string name;
  /// The same for two snapshots of one machine, which may well share an address.
  std::string identity;
  /// Its addresses are stand-ins, which say nothing beside those of another file.
  bool redacted = false;
  /// What a job may use, the best first. Left to itself, the node takes the first.
  std::vector<Endpoint> offered;
  /// The further endpoints, which --subnet or --device could select.
  std::vector<Endpoint> spare;
  std::vector<PortStatus> ports;
  std::string traffic_failure;  ///< empty unless a failed traffic test was recorded
};

using NetworkNodes = std::vector<NetworkNode>;

struct NetworkFault {
  std::string code;  ///< stable; docs/compare.md lists them
  std::string message;
  Strings machines;
};

struct NetworkVerdict {
  std::vector<NetworkFault> faults;
  /// A --subnet or --device option that puts every node on one network, where one is needed.
  Strings remedy;
  Strings redacted;        ///< the nodes whose addresses could not be compared
  Strings without_routes;  ///< those whose subnets could not be compared
};

NetworkVerdict judge_network(const NetworkNodes& nodes);

}  // namespace ibdetect
