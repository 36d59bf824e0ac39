#pragma once

#include <optional>
#include <string>
#include <vector>

#include "checks/port/ports.h"

namespace ibdetect {

/// All that the user's options and variables say about which port to take.
struct Wishes {
  Wishes(const Machine& machine, const Settings& settings);

  struct Entry {
    std::string name;
    int port = 0;  ///< 0 for every port
  };

  // These narrow the ports that count, for --min-ports too.
  std::vector<Entry> entries;
  bool entries_exclude = false;
  bool entries_are_prefixes = false;
  std::optional<Subnet> subnet;
  std::string narrowed_by;  ///< those settings as the user wrote them; empty if there are none

  // These pin the choice, because PyTorch will use them whatever we say.
  std::string device;
  std::string device_source;  ///< the variable that named it
  std::string gid_index;
  bool needs_port_one = false;

  [[nodiscard]] bool names(const std::string& name, int port) const;
  /// Whether the user picked out this device, which names() allows. A mere prefix such as mlx5, or
  /// an exclusion, lets storage and management ports through as well.
  [[nodiscard]] bool picks_out(const std::string& name) const;
};

/// Whether the user asks for Gloo's ibverbs transport, by PyTorch's variable or --require pytorch.
bool pytorch_will_use_rdma(const Machine& machine, const Settings& settings);

}  // namespace ibdetect
