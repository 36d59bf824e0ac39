// The `traffic` check. It is a program of its own because it links libibverbs, which may be
// absent, hang or crash. ib-detect reads its answer:
//
//   exit 0   "ok" on stdout
//   exit 1   "failed: <verb or step>: <cause>" on stdout
//   exit 2   bad usage, explained on stderr
//
// With two more arguments it is one node's part in the `fabric` check; see between_nodes.h.

#include <charconv>
#include <cstdint>
#include <exception>
#include <iostream>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "between_nodes.h"
#include "loopback.h"

namespace {

using ibdetect::traffic::Endpoint;

template <typename Number>
std::optional<Number> parse_number(std::string_view text) {
  Number value{};
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, value);
  if (error != std::errc{} || stop != end) {
    return std::nullopt;
  }
  return value;
}

std::optional<Endpoint> parse_endpoint(const std::vector<std::string_view>& command) {
  if ((command.size() != 4 && command.size() != 6) || command[1].empty()) {
    return std::nullopt;
  }
  const auto port = parse_number<std::uint8_t>(command[2]);
  const auto gid_index = parse_number<int>(command[3]);
  if (!port || *port == 0 || !gid_index || *gid_index < 0) {
    return std::nullopt;
  }
  return Endpoint{std::string(command[1]), *port, *gid_index};
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const std::vector<std::string_view> command(argv, argv + argc);
    const auto endpoint = parse_endpoint(command);
    const auto pairs = command.size() == 6 ? parse_number<std::uint8_t>(command[4]) : std::nullopt;
    const auto input = command.size() == 6 ? parse_number<int>(command[5]) : std::nullopt;
    if (endpoint && pairs && input) {
      ibdetect::traffic::write_between_nodes(*endpoint, *pairs, *input, std::cout);
      return 0;
    }
    if (!endpoint || command.size() != 4) {
      std::cerr
          << "usage: ib-detect-traffic DEVICE PORT GID_INDEX\n"
             "Sends an RDMA write from that port to itself. Ports count from 1, GIDs from 0.\n";
      return 2;
    }
    ibdetect::traffic::write_in_loopback(*endpoint);
  } catch (const std::exception& failure) {
    std::cout << "failed: " << failure.what() << '\n';
    return 1;
  }
  std::cout << "ok\n";
  return 0;
}
