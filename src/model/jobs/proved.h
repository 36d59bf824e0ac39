#pragma once

namespace ibdetect::variable {

/// The name of the node on which `--peers` proved the port in IBDETECT_SELECTED_*. Launchers copy
/// variables to other nodes, where the proof does not hold.
inline constexpr const char* proved_on = "IBDETECT_PROVED_ON";
inline constexpr const char* selected_port = "IBDETECT_SELECTED_PORT";

}  // namespace ibdetect::variable
