#pragma once

#include <optional>
#include <string>
#include <vector>

#include "checks/port/ports.h"
#include "checks/port/wishes.h"

namespace ibdetect {

/// A port, and how it stands with the user's wishes. `gids` holds only those that they allow.
struct RankedPort : RatedPort {
  /// Whether it is among the ports that count, for the choice and for --min-ports.
  enum class Scope { counts, other_network, narrowed_out };
  /// What keeps a usable port that counts from being chosen.
  enum class Bar { none, too_slow, other_device, not_port_one, lacks_gid_index };

  Scope scope = Scope::counts;
  Bar bar = Bar::none;
  std::optional<int> gid_index = {};  ///< the one to use

  [[nodiscard]] bool is_eligible() const {
    return is_usable() && scope == Scope::counts && bar == Bar::none;
  }
  [[nodiscard]] Selection selection() const { return {device->name, facts->number, gid_index}; }
};

/// The ports of every device that Gloo can drive, the best first. If the first is eligible, it is
/// the selection.
std::vector<RankedPort> rank_ports(const Machine& machine, const Settings& settings);
bool is_fast_enough(const RatedPort& port, const Settings& settings);

std::optional<Selection> select_port(const Machine& machine, const Settings& settings);
/// Names every port that counts and is not usable, with the cause. Empty if there is none.
std::string describe_lost_ports(const Machine& machine, const Settings& settings);
/// Each address of each eligible port, the best first.
std::vector<Endpoint> endpoints_of(const Machine& machine, const Settings& settings);
std::vector<Device> list_devices(const Machine& machine, const Settings& settings);

}  // namespace ibdetect
