#pragma once

#include "fabric/proof.h"

// What ranks write for each other: one line of JSON for each message.
namespace ibdetect::fabric {

/// The most endpoints that a rank offers.
inline constexpr std::size_t most_endpoints = 256;

/// How a rank introduces itself.
struct Hello {
  Node node;  ///< without endpoints if there is a failure
  std::string failure;
  bool uses_rdma = true;
};

/// Rank 0's sign of life.
struct Pulse {
  std::string node;
  std::string awaited;
};

/// For Hello, Pulse, Order, Reply and FabricFacts, whose `agreed` is left out.
template <class Message>
std::string encode(const Message& message);

/// Throws Stop, naming `path`, unless the text is such a message. Every text in the result is
/// printable, and every node name is safe to paste into a command.
template <class Message>
Message decode(std::string_view text, const std::string& path);

[[noreturn]] void throw_damaged(const std::string& path, const std::string& how);

}  // namespace ibdetect::fabric
