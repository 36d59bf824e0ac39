#include "model/address.h"

#include <arpa/inet.h>

#include "support/text.h"

namespace ibdetect {
namespace {

constexpr int address_bits = 128;
constexpr Subnet mapped_ipv4{{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff}, 96};
constexpr std::size_t ipv4_at = 12;

}  // namespace

bool Subnet::holds(const Address& address) const { return subnet_of(address, bits).base == base; }

bool is_ipv4(const Address& address) {
  return std::equal(address.begin(), address.begin() + ipv4_at, mapped_ipv4.base.begin());
}

bool is_link_local(const Address& address) {
  if (is_ipv4(address)) return address[ipv4_at] == 169 && address[ipv4_at + 1] == 254;
  return address[0] == 0xfe && (address[1] & 0xc0) == 0x80;
}

Subnet subnet_of(Address address, int bits) {
  int left = bits;
  for (std::uint8_t& byte : address) {
    byte &= static_cast<std::uint8_t>(0xff00 >> std::clamp(left, 0, 8));
    left -= 8;
  }
  return {address, bits};
}

std::optional<Address> parse_address(std::string_view text) {
  const std::string terminated(trim(text));
  Address address = mapped_ipv4.base;
  const int parsed = text.contains(':')
                         ? ::inet_pton(AF_INET6, terminated.c_str(), address.data())
                         : ::inet_pton(AF_INET, terminated.c_str(), &address[ipv4_at]);
  return parsed == 1 ? std::optional(address) : std::nullopt;
}

std::optional<Subnet> parse_subnet(std::string_view text) {
  const auto address = parse_address(text.substr(0, text.find('/')));
  if (!address) return std::nullopt;
  if (!text.contains('/')) return Subnet{*address, address_bits};
  const std::string_view size = trim(after(text, "/"));
  const int skipped = text.contains(':') ? 0 : mapped_ipv4.bits;
  const int bits = leading_int(size).value_or(0);
  if (std::to_string(bits) != size || bits > address_bits - skipped) return std::nullopt;
  return subnet_of(*address, skipped + bits);
}

std::string format_address(const Address& address) {
  std::array<char, INET6_ADDRSTRLEN> text{};
  return is_ipv4(address) ? ::inet_ntop(AF_INET, &address[ipv4_at], text.data(), text.size())
                          : ::inet_ntop(AF_INET6, address.data(), text.data(), text.size());
}

std::string format_subnet(const Subnet& subnet) {
  const int skipped = is_ipv4(subnet.base) ? mapped_ipv4.bits : 0;
  return format_address(subnet.base) + "/" + std::to_string(subnet.bits - skipped);
}

}  // namespace ibdetect
