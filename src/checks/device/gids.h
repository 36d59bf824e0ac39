#pragma once

#include <string>
#include <string_view>

#include "checks/device/facts.h"

// A port's addresses, which a job needs and a build does not.
namespace ibdetect {

/// Takes ibv_devinfo's line "GID[ INDEX]: VALUE", and says whether the port got a GID from it.
bool add_printed_gid(std::string_view index_text, std::string_view value, PortFacts& port);

/// Adds each port's partition and interface, and the GIDs that ibv_devinfo left out.
void add_addresses_from_sysfs(Host& host, DevinfoFacts& devinfo);

}  // namespace ibdetect
