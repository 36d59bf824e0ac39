#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace ibdetect {

/// A GID. On RoCE it is an IPv6 address, or an IPv4 address in its mapped form, ::ffff:a.b.c.d.
using Address = std::array<std::uint8_t, 16>;

/// The addresses that share their first `bits` bits with `base`. IPv4's /24 is 120 here.
struct Subnet {
  Address base{};
  int bits = 0;

  [[nodiscard]] bool holds(const Address& address) const;
  bool operator==(const Subnet& other) const { return base == other.base && bits == other.bits; }
};

bool is_ipv4(const Address& address);
/// True for fe80::/10 and 169.254.0.0/16, which no router forwards.
bool is_link_local(const Address& address);
/// The subnet of that size in which the address lies.
Subnet subnet_of(Address address, int bits);

/// Reads "192.0.2.1", "::ffff:192.0.2.1" or any IPv6 address.
std::optional<Address> parse_address(std::string_view text);
/// Reads "192.0.2.0/24" or "2001:db8::/64". An address with no size stands for itself alone.
std::optional<Subnet> parse_subnet(std::string_view text);
std::string format_address(const Address& address);
std::string format_subnet(const Subnet& subnet);

}  // namespace ibdetect
