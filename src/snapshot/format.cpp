#include "snapshot/format.h"

namespace ibdetect {
namespace {

/// True for U+F780 to U+F7FF.
bool starts_with_byte_escape(std::string_view text) {
  return text.size() >= 3 && text[0] == '\xef' && (text[1] == '\x9e' || text[1] == '\x9f');
}

}  // namespace

std::string encode_bytes(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const std::size_t length = starts_with_byte_escape(bytes) ? 0 : utf8_length(bytes);
    const auto byte = static_cast<unsigned char>(bytes[0]);
    if (length > 0) {
      text += bytes.substr(0, length);
    } else {
      text +=
          {'\xef', static_cast<char>(0x9c | byte >> 6), static_cast<char>(0x80 | (byte & 0x3f))};
    }
    bytes.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return text;
}

void decode_bytes(std::string& text) {
  std::size_t kept = text.find('\xef');
  if (kept == std::string::npos) return;
  for (std::size_t at = kept; at < text.size(); ++kept) {
    if (starts_with_byte_escape(std::string_view(text).substr(at))) {
      text[kept] = static_cast<char>((text[at + 1] & 0x03) << 6 | (text[at + 2] & 0x3f));
      at += 3;
    } else {
      text[kept] = text[at++];
    }
  }
  text.resize(kept);
}

}  // namespace ibdetect
