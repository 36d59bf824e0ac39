#pragma once

#include "checks/device/device.h"

// The check `port`: which port a job should use, and whether it can.
namespace ibdetect {

namespace code {
inline constexpr Code port_down{.name = "port-down"};
inline constexpr Code port_state_unknown{.name = "port-state-unknown"};
inline constexpr Code no_subnet_manager{.name = "no-subnet-manager", .effect = Effect::warns_jobs};
inline constexpr Code gid_missing{.name = "gid-missing"};
inline constexpr Code gid_link_local{.name = "gid-link-local", .effect = Effect::warns_jobs};
inline constexpr Code mtu_low{.name = "mtu-low", .effect = Effect::warns_jobs};
inline constexpr Code partition_limited{.name = "partition-limited", .effect = Effect::warns_jobs};
inline constexpr Code default_device_unusable{.name = "default-device-unusable"};
inline constexpr Code memlock_low{.name = "memlock-low"};
inline constexpr Code device_not_found{.name = "device-not-found"};
inline constexpr Code too_few_ports{.name = "too-few-ports"};
inline constexpr Code rate_too_low{.name = "rate-too-low"};
inline constexpr Code pytorch_port_unsupported{.name = "pytorch-port-unsupported",
                                               .effect = Effect::warns_jobs};
}  // namespace code

struct Memlock {
  bool known = false;
  std::optional<std::uint64_t> soft;  ///< empty when nothing limits it
  std::optional<std::uint64_t> hard;
};

/// What bears on the choice of a port, beside the devices and the settings.
struct PortChoiceFacts {
  std::string preset_device;        ///< the name of the device, if the user preset it as uverbsN
  std::optional<Selection> agreed;  ///< what the ranks of a launch chose together
};

Judgement judge_port(const Facts& facts, const Machine& machine, const Settings& settings);

}  // namespace ibdetect
