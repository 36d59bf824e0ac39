#include "snapshot/record/route_redaction.h"

#include "toolchain/elf.h"

#include <bitset>

namespace ibdetect {
namespace {

constexpr int whole_address = 128;
constexpr int ipv4_offset = 96;

std::string reversed_bytes(const std::string& hex) {
  std::string reversed;
  for (std::size_t at = hex.size(); at >= 2; at -= 2) reversed += hex.substr(at - 2, 2);
  return reversed;
}

int hex_value(const std::string& hex) { return leading_int("0x" + hex).value_or(0); }

/// `hex` is a whole address, of 32 digits.
std::string stand_in_for(const std::string& hex, int bits, TextRedactor& redactor) {
  Address real{};
  for (std::size_t at = 0; at < real.size(); ++at)
    real.at(at) = static_cast<std::uint8_t>(hex_value(hex.substr(2 * at, 2)));
  std::string result;
  for (const std::uint8_t byte : subnet_of(redactor.address(real), bits).base)
    result += {"0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]};
  return result;
}

/// The kernel prints an IPv4 address as a number in the machine's byte order.
std::string ipv4_stand_in_for(const std::string& hex, std::size_t bits, bool is_in_order,
                              TextRedactor& redactor) {
  const std::string mapped = "00000000000000000000ffff";
  const std::string result = stand_in_for(mapped + (is_in_order ? hex : reversed_bytes(hex)),
                                          ipv4_offset + static_cast<int>(bits), redactor)
                                 .substr(mapped.size());
  return upper(is_in_order ? result : reversed_bytes(result));
}

/// Whether there is a column for each width, and each is hexadecimal of that width. 0 is any text.
bool has_columns(const Strings& columns, std::initializer_list<std::size_t> widths) {
  const auto fits = [](const std::string& column, std::size_t width) {
    return width == 0 || (column.size() == width &&
                          column.find_first_not_of("0123456789abcdefABCDEF") == std::string::npos);
  };
  return std::ranges::equal(columns, widths, fits);
}

}  // namespace

std::optional<std::string> redact_route(std::string_view line, const std::string& arch,
                                        TextRedactor& redactor) {
  Strings row = split(line, " \t\r");
  // Interface, destination, gateway, flags, references, uses, metric, mask, MTU, window, RTT.
  if (has_columns(row, {0, 8, 8, 4, 0, 0, 0, 8, 0, 0, 0})) {
    const std::bitset<32> mask(leading_number("0x" + row[7]).value_or(0));
    row[0] = redactor.line(row[0]);
    row[1] = ipv4_stand_in_for(row[1], mask.count(), is_big_endian(arch), redactor);
    row[2] = ipv4_stand_in_for(row[2], mask.size(), is_big_endian(arch), redactor);
    for (const std::size_t figure : {4U, 5U, 6U, 8U, 9U, 10U})
      row[figure] = redactor.line(row[figure], Numbers::all);
    return join(row, "\t");
  }
  // Destination and its size, source and its size, gateway, metric, references, uses, flags,
  // interface.
  if (!has_columns(row, {32, 2, 32, 2, 32, 8, 8, 8, 8, 0})) return std::nullopt;
  row[0] = stand_in_for(row[0], hex_value(row[1]), redactor);
  row[2] = stand_in_for(row[2], hex_value(row[3]), redactor);
  row[4] = stand_in_for(row[4], whole_address, redactor);
  row[9] = redactor.line(row[9]);
  return join(row, " ");
}

}  // namespace ibdetect
