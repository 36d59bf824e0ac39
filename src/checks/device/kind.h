#pragma once

#include "checks/device/facts.h"

namespace ibdetect {

enum class DeviceKind { infiniband, roce, iwarp, efa, usnic, mana, nvswitch, unknown };

/// As Device::kind spells it.
const char* to_string(DeviceKind kind);
DeviceKind device_kind(const DeviceFacts& device);
bool gloo_can_drive(const DeviceFacts& device);

}  // namespace ibdetect
