#pragma once

#include <optional>
#include <string_view>

#include "checks/device/facts.h"

namespace ibdetect {

/// An ibv_devinfo, and the library directory that belongs with it, if any.
struct Tool {
  std::string path;
  std::string library_dir;
};

Command devinfo_command(Host& host, const Tool& tool);

/// Reads the output of any ibv_devinfo, old or new, with or without -v. Devices come out in
/// natural order. Past 1,024 devices or 4,096 ports, the rest are ignored.
DevinfoFacts parse_devinfo(const Process& run);

// Values that ibv_devinfo and sysfs spell alike.
PortState parse_port_state(std::string_view text);
LinkLayer parse_link_layer(std::string_view text);

}  // namespace ibdetect
