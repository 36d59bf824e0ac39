#pragma once

#include <infiniband/verbs.h>

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace ibdetect::traffic {

using Clock = std::chrono::steady_clock;

/// How long a write may take to be acknowledged. The device itself gives up well before.
inline constexpr std::chrono::seconds kPatience{3};

inline std::string no_completion() {
  return "no completion within " + std::to_string(kPatience.count()) + " s";
}

/// The device refused a step or lost the data. `what()` is "<verb or step>: <cause>", on one line.
class Failure : public std::runtime_error {
 public:
  Failure(const std::string& step, const std::string& cause)
      : std::runtime_error(step + ": " + cause) {}
};

struct Endpoint {
  std::string device;
  std::uint8_t port = 0;
  int gid_index = 0;
};

/// What one end of a connection must know about the other.
struct Card {
  ibv_gid gid{};
  std::uint16_t lid = 0;
  std::uint32_t pair_number = 0;
  std::uint64_t buffer = 0;
  std::uint32_t key = 0;
  std::uint64_t signature = 0;  ///< random; the data that this end writes starts with it
};

template <typename T>
using Handle = std::unique_ptr<T, int (*)(T*)>;

/// An open device, and what the queue pairs on one of its ports share.
struct Port {
  explicit Port(Endpoint where);

  /// Sleeps until a completion queue signals, as Gloo does, so that a device whose interrupts are
  /// lost fails here too. Hands the completions to their Pair. False if the deadline came first.
  [[nodiscard]] bool deliver_completions(Clock::time_point deadline) const;

  Endpoint endpoint;
  Handle<ibv_context> context;
  Card address;  ///< only its GID and LID are set
  Handle<ibv_pd> domain;
  Handle<ibv_comp_channel> channel;
};

/// One end of a connection: a queue pair set up with Gloo's parameters. Methods throw Failure.
class Pair {
 public:
  explicit Pair(const Port& port);
  Pair(const Pair&) = delete;
  Pair& operator=(const Pair&) = delete;

  [[nodiscard]] const Card& card() const { return card_; }
  void connect(const Card& partner);
  /// The partner must have connected by now, or the write is lost.
  void post_write();
  void take_completions();

  [[nodiscard]] bool sent() const { return sent_; }
  [[nodiscard]] bool received() const { return delivery_.has_value(); }
  /// Why a request completed in error; empty if none did.
  [[nodiscard]] const std::string& error() const { return error_; }
  /// Throws unless what was received is the partner's message, intact.
  void verify_delivery() const;

 private:
  void modify(const char* step, ibv_qp_attr& attributes, int fields);
  [[nodiscard]] ibv_sge half(std::size_t offset) const;

  const Port& port_;
  // In this order the queue pair is destroyed before anything that it may still write to.
  std::vector<std::uint8_t> bytes_;  ///< the incoming message, and then the outgoing one
  Handle<ibv_mr> region_;
  Handle<ibv_cq> completions_;
  Handle<ibv_qp> pair_;
  Card card_;
  Card partner_;
  bool sent_ = false;
  std::optional<ibv_wc> delivery_;
  std::string error_;
};

}  // namespace ibdetect::traffic
