#include "between_nodes.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <deque>
#include <sstream>

namespace ibdetect::traffic {
namespace {

struct Connection {
  explicit Connection(const Port& port) : pair(port) {}

  /// Takes a step unless an earlier one failed. One bad partner must not end the others' tests.
  template <typename Step>
  void attempt(Step step) {
    try {
      if (failure.empty()) step();
    } catch (const Failure& error) {
      failure = error.what();
    }
  }
  [[nodiscard]] bool alive() const { return failure.empty() && pair.error().empty(); }

  Pair pair;
  std::string failure;
};

using Connections = std::deque<Connection>;

/// Empty at the end of the input.
std::string read_line(int input) {
  std::string line;
  for (char c = 0; ::read(input, &c, 1) == 1 && c != '\n';) line += c;
  return line;
}

std::string format_card(const Card& card) {
  std::ostringstream text;
  text << std::hex << card.lid << ':' << card.pair_number << ':' << card.buffer << ':' << card.key
       << ':' << card.signature;
  for (const unsigned byte : card.gid.raw) text << ':' << byte;
  return text.str();
}

Card parse_card(std::string line) {
  std::ranges::replace(line, ':', ' ');
  std::istringstream text(line);
  Card card;
  text >> std::hex >> card.lid >> card.pair_number >> card.buffer >> card.key >> card.signature;
  for (std::uint8_t& byte : card.gid.raw) {
    unsigned value = 0;
    text >> value;
    byte = static_cast<std::uint8_t>(value);
  }
  if (!text) throw Failure("connect", "the partner has no queue pair");
  return card;
}

void report(const Connections& connections, std::ostream& out) {
  for (const Connection& each : connections) {
    out << (each.failure.empty() ? "ok" : "failed: " + each.failure) << '\n';
  }
  out.flush();
}

/// Our own writes are acknowledged at once or never, but a partner may be late to start its own.
void exchange(const Port& port, Connections& connections, std::chrono::milliseconds for_partners) {
  for (Connection& each : connections) each.attempt([&] { each.pair.post_write(); });
  const auto start = Clock::now();
  const auto await = [&](Clock::duration patience, auto pending) {
    while (std::ranges::any_of(connections, pending) &&
           port.deliver_completions(start + patience)) {
    }
  };
  await(kPatience, [](const Connection& each) { return each.alive() && !each.pair.sent(); });
  await(for_partners, [](const Connection& each) {
    return each.alive() && each.pair.sent() && !each.pair.received();
  });
  for (Connection& each : connections) {
    each.attempt([&pair = each.pair] {
      if (!pair.error().empty()) throw Failure("RDMA write", pair.error());
      if (!pair.sent()) throw Failure("RDMA write", no_completion());
      if (!pair.received()) throw Failure("RDMA write", "nothing arrived from the partner");
      pair.verify_delivery();
    });
  }
}

}  // namespace

void write_between_nodes(const Endpoint& endpoint, std::size_t pairs, int input,
                         std::ostream& out) {
  const Port port(endpoint);
  Connections connections;
  while (connections.size() < pairs) connections.emplace_back(port);
  for (const Connection& each : connections) out << format_card(each.pair.card()) << '\n';
  out.flush();

  for (Connection& each : connections) {
    each.attempt([&] { each.pair.connect(parse_card(read_line(input))); });
  }
  report(connections, out);

  const std::string patience = read_line(input);
  if (patience.empty()) return;
  exchange(port, connections,
           std::chrono::milliseconds(std::strtol(patience.c_str(), nullptr, 10)));
  report(connections, out);
  read_line(input);
}

}  // namespace ibdetect::traffic
