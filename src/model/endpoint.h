#pragma once

#include <cstdint>
#include <optional>

#include "ibdetect/report.h"
#include "model/address.h"
#include "model/link_layer.h"

namespace ibdetect {

enum class RoceVersion : std::uint8_t { unknown, v1, v2 };

/// One way for a node to join a job: a usable port, and one of its addresses.
struct Endpoint {
  Selection place;
  LinkLayer link_layer = LinkLayer::unknown;
  RoceVersion version = RoceVersion::unknown;
  std::optional<Address> address;  ///< the GID; empty where the table could not be read
  /// What the port reaches without a router: its interface's subnet on RoCE, and the GID's subnet
  /// prefix on InfiniBand. Empty where that is not known, as in older snapshots.
  std::optional<Subnet> subnet;
  /// Whether its interface has a route that leads beyond its subnet, in this address's family. Only
  /// the main routing table is read, so where `subnet` is empty, false proves nothing.
  bool has_gateway = false;
  std::optional<int> partition;  ///< the key at index 0, which is the one that Gloo uses
  std::optional<double> rate_gbps;
};

}  // namespace ibdetect
