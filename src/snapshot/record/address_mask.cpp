#include "snapshot/record/address_mask.h"

#include <vector>

#include "support/text.h"

namespace ibdetect {
namespace {

int shared_bits(const Address& a, const Address& b) {
  int bits = 0;
  for (std::size_t at = 0; at < a.size(); ++at) {
    for (int bit = 0x80; bit != 0; bit >>= 1, ++bits) {
      if (((a.at(at) ^ b.at(at)) & bit) != 0) return bits;
    }
  }
  return bits;
}

std::vector<Subnet> address_classes() {
  std::vector<Subnet> classes;
  for (const std::string& text : split(
           "0.0.0.0 10.0.0.0/8 100.64.0.0/10 127.0.0.1 169.254.0.0/16 172.16.0.0/12 "
           "192.168.0.0/16 224.0.0.0/4 255.255.255.255 :: ::1 2000::/3 fd00::/8 fe80::/64 ff00::/8",
           " ")) {
    classes.push_back(parse_subnet(text).value_or(Subnet{}));
  }
  return classes;
}

/// How many leading bits it takes to tell which classes the address is in, and which it is not in.
int class_bits(const Address& address) {
  static const std::vector<Subnet> classes = address_classes();
  int bits = 0;
  for (const Subnet& known : classes)
    bits = std::max(bits, std::min(known.bits, shared_bits(address, known.base) + 1));
  return bits;
}

/// The first `bits` bits of `head`, then the pattern. That has both ones and zeros in every part,
/// so a host does not turn into its subnet's first or last address.
Address continued(const Address& head, int bits) {
  constexpr Address pattern = {0x20, 0x01, 0x0d, 0xb8, 0x55, 0x55, 0x55, 0x55,
                               0x55, 0x55, 0x55, 0x55, 198,  18,   0x55, 0x55};
  const Address kept = subnet_of(head, bits).base;
  const Address dropped = subnet_of(pattern, bits).base;
  Address result = pattern;
  for (std::size_t at = 0; at < result.size(); ++at)
    result.at(at) ^= static_cast<std::uint8_t>(dropped.at(at) ^ kept.at(at));
  return result;
}

}  // namespace

Address AddressMask::operator()(const Address& address) {
  const auto [entry, is_new] = stand_ins_.try_emplace(address);
  if (!is_new) return entry->second;
  int bits = class_bits(address);
  Address head = address;
  // The known address that shares the most bits with this one is next to it in sorted order.
  const auto before = entry == stand_ins_.begin() ? stand_ins_.end() : std::prev(entry);
  for (const auto neighbour : {before, std::next(entry)}) {
    if (neighbour == stand_ins_.end()) continue;
    const int shared = shared_bits(address, neighbour->first);
    if (shared < bits) continue;
    head = neighbour->second;
    const auto parting = static_cast<std::size_t>(shared);
    head.at(parting / 8) ^= static_cast<std::uint8_t>(0x80U >> parting % 8);
    bits = shared + 1;
  }
  return entry->second = continued(head, bits);
}

}  // namespace ibdetect
