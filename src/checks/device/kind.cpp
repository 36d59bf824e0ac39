#include "checks/device/kind.h"

namespace ibdetect {

const char* to_string(DeviceKind kind) {
  constexpr std::array names = {"infiniband", "roce", "iwarp",    "efa",
                                "usnic",      "mana", "nvswitch", "unknown"};
  return names.at(static_cast<std::size_t>(kind));
}

DeviceKind device_kind(const DeviceFacts& device) {
  constexpr int amazon = 0x1d0f;  // older tools print EFA as InfiniBand
  constexpr int microsoft = 0x1414;
  constexpr std::array nvswitch_boards = {"MT_0000001121", "NVD0000000079"};  // B200 and B300
  if (device.vendor == amazon) return DeviceKind::efa;
  if (device.vendor == microsoft) return DeviceKind::mana;
  if (device.manages_switches || std::ranges::contains(nvswitch_boards, device.board))
    return DeviceKind::nvswitch;
  switch (device.transport) {
    case Transport::iwarp: return DeviceKind::iwarp;
    case Transport::usnic:
    case Transport::usnic_udp: return DeviceKind::usnic;
    case Transport::unknown: return DeviceKind::unknown;
    case Transport::infiniband: break;
  }
  const auto is_ethernet = [](const PortFacts& port) {
    return port.link_layer == LinkLayer::ethernet;
  };
  const auto& ports = device.ports;
  const bool all_ethernet = !ports.empty() && std::ranges::all_of(ports, is_ethernet);
  return all_ethernet ? DeviceKind::roce : DeviceKind::infiniband;
}

bool gloo_can_drive(const DeviceFacts& device) {
  const DeviceKind kind = device_kind(device);
  return kind == DeviceKind::infiniband || kind == DeviceKind::roce;
}

}  // namespace ibdetect
