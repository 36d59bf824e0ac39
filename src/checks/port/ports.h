#pragma once

#include <string>
#include <vector>

#include "checks/device/kind.h"
#include "checks/port/port.h"

// What each port can do by itself. selection.h chooses among them.
namespace ibdetect {

/// Gloo always sends packets of this size.
inline constexpr int gloo_mtu = 1024;

/// Why Gloo cannot run on a port.
enum class PortFault {
  none,
  state_unknown,
  no_gid,
  mtu_low,
  limited_partition,
  no_subnet_manager,
  down,
  foreign,
};

struct RatedPort {
  const DeviceFacts* device;
  const PortFacts* facts;
  PortFault fault;
  /// The GIDs that can carry traffic, the best first. On InfiniBand a port can do without any.
  std::vector<const Gid*> gids;

  [[nodiscard]] bool is_usable() const { return fault == PortFault::none; }
  [[nodiscard]] bool is_roce() const { return facts->link_layer == LinkLayer::ethernet; }
  /// False if the best GID reaches only its own Ethernet segment.
  [[nodiscard]] bool is_routable() const;
  [[nodiscard]] std::string name() const {
    return device->name + ":" + std::to_string(facts->number);
  }
  [[nodiscard]] Selection with_best_gid() const {
    return {device->name, facts->number,
            gids.empty() ? std::nullopt : std::optional(gids[0]->index)};
  }
};

RatedPort rate_port(const DeviceFacts& device, const PortFacts& facts);
/// The ports of every device that Gloo can drive, usable or not, in the order of their names.
std::vector<RatedPort> rate_ports(const Machine& machine);

}  // namespace ibdetect
