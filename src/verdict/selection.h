#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/facts.h"

namespace ibdetect {

enum class DeviceKind { infiniband, roce, iwarp, efa, usnic, unknown };

/// As Device::kind spells it.
const char* to_string(DeviceKind kind);
DeviceKind device_kind(const DeviceFacts& device);
bool gloo_can_drive(const DeviceFacts& device);

struct RatedPort {
  const DeviceFacts* device;
  const PortFacts* facts;
  Port port;        ///< with `usable` and `gid_index` decided
  bool routable{};  ///< false if the GID reaches only its own Ethernet segment

  [[nodiscard]] std::string name() const {
    return device->name + ":" + std::to_string(port.number);
  }
  [[nodiscard]] Selection selection() const { return {device->name, port.number, port.gid_index}; }
};

/// The ports of every device that Gloo can drive, usable or not, in order of preference.
std::vector<RatedPort> rate_ports(const Machine& machine);
/// True if --device does not rule the port out.
bool is_asked_for(const RatedPort& rated, const Settings& settings);
bool is_fast_enough(const RatedPort& rated, const Settings& settings);
std::optional<Selection> select_port(const Machine& machine, const Settings& settings);
std::vector<Device> list_devices(const Machine& machine);

}  // namespace ibdetect
