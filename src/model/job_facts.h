#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "host/host.h"
#include "model/endpoint.h"

// What the probes saw that only a job depends on.
namespace ibdetect {

struct Gid {
  int index = 0;
  Address address{};
  RoceVersion version = RoceVersion::unknown;
  // These are as in Endpoint, and only the `fabric` probe fills them in.
  std::optional<Subnet> subnet = {};
  bool has_gateway = false;
  bool is_on_tunnel = false;  ///< its interface wraps packets, which an adapter does not do
};

/// A queue pair holds a GID's index in one byte.
inline constexpr int most_gids_on_a_port = 256;
/// How many of a port's addresses are looked up in the routes, and offered to other nodes.
inline constexpr std::size_t most_gids_offered = 32;

struct Memlock {
  bool known = false;
  std::optional<std::uint64_t> soft;  ///< empty when nothing limits it
  std::optional<std::uint64_t> hard;
};

struct TrafficFacts {
  std::string program;  ///< empty if there is none
  Strings env;          ///< with which it loads the right libibverbs
  Selection place;      ///< where it ran
  Process run;
};

struct PytorchFacts {
  std::string python;
  std::string hidden_by;  ///< the word of the command that keeps us from seeing its Python
  std::string package;    ///< the folder that `import torch` would take
  std::string library;
  bool was_read = false;
  bool has_ibverbs = false;
  bool complete = true;
};

}  // namespace ibdetect
