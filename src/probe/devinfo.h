#pragma once

#include <optional>
#include <string_view>

#include "model/facts.h"

namespace ibdetect {

Command devinfo_command(Host& host, const std::string& path, const std::string& library_dir);

/// Reads the output of any ibv_devinfo, old or new, with or without -v. Devices come out in
/// natural order. Past 1,024 devices or 4,096 ports, the rest are ignored.
DevinfoFacts parse_devinfo(const Process& run);

// Values that ibv_devinfo and sysfs spell alike.
const char* port_state_name(int number);
const char* link_layer_name(std::string_view text);
Gid::Version gid_version(std::string_view text);
/// Empty for an entry that is unfilled, or that no queue pair can use.
std::optional<Gid> parse_gid(int index, std::string_view address);

}  // namespace ibdetect
