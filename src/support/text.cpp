#include "support/text.h"

#include <charconv>
#include <climits>

namespace ibdetect {
namespace {

std::string_view take_digits(std::string_view& text) {
  std::size_t length = 0;
  while (length < text.size() && is_digit(text[length])) ++length;
  const std::string_view digits = text.substr(0, length);
  text.remove_prefix(length);
  return digits;
}

bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

}  // namespace

void add_once(Strings& items, const std::string& item) {
  if (!std::ranges::contains(items, item)) items.push_back(item);
}

std::string or_else(const std::string& text, const std::string& otherwise) {
  return text.empty() ? otherwise : text;
}

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = is_letter(c) ? static_cast<char>(c | 0x20) : c;
  return result;
}

std::string upper(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = is_letter(c) ? static_cast<char>(c & ~0x20) : c;
  return result;
}

std::string_view next_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  return trim(line);
}

Strings split(std::string_view text, std::string_view separators) {
  Strings pieces;
  while (!text.empty()) {
    const std::string_view piece = text.substr(0, text.find_first_of(separators));
    if (!piece.empty()) pieces.emplace_back(piece);
    text.remove_prefix(std::min(text.size(), piece.size() + 1));
  }
  return pieces;
}

std::string join(const Strings& items, std::string_view separator) {
  std::string result;
  for (const std::string& item : items) {
    if (&item != items.data()) result += separator;
    result += item;
  }
  return result;
}

std::string name_some(const Strings& items) {
  constexpr std::size_t shown = 4;
  if (items.size() <= shown + 1) return join(items, ", ");
  return join(Strings(items.begin(), items.begin() + shown), ", ") + " and " +
         std::to_string(items.size() - shown) + " more";
}

std::string count_of(std::size_t count, const std::string& noun) {
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

std::string_view after(std::string_view text, std::string_view marker) {
  const std::size_t at = text.find(marker);
  return at == std::string_view::npos ? std::string_view() : text.substr(at + marker.size());
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

std::string excerpt(std::string_view text) {
  std::size_t length = 300;
  text = trim(text);
  const std::string_view line = next_line(text);
  if (line.size() <= length) return std::string(line);
  while (length > 0 && (line[length] & 0xc0) == 0x80) --length;
  return std::string(line.substr(0, length)) + "...";
}

std::optional<std::uint64_t> leading_number(std::string_view text) {
  text = trim(text);
  const bool hex = text.starts_with("0x");
  if (hex) text.remove_prefix(2);
  std::uint64_t value = 0;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), value, hex ? 16 : 10);
  if (parsed.ec != std::errc()) return std::nullopt;
  return value;
}

std::optional<int> leading_int(std::string_view text) {
  const auto value = leading_number(text);
  if (!value || *value > INT_MAX) return std::nullopt;
  return static_cast<int>(*value);
}

std::optional<double> leading_decimal(std::string_view text) {
  text = trim(text);
  const auto whole = leading_int(take_digits(text));
  if (!whole) return std::nullopt;
  double value = *whole;
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    const std::string_view fraction = take_digits(text).substr(0, 9);
    double scale = 1;
    for (std::size_t digit = 0; digit < fraction.size(); ++digit) scale *= 10;
    value += leading_int(fraction).value_or(0) / scale;
  }
  return value;
}

std::string first_version(std::string_view text) {
  while (!text.empty()) {
    std::string version(take_digits(text));
    while (!version.empty() && text.size() > 1 && text[0] == '.' && is_digit(text[1])) {
      text.remove_prefix(1);
      version.append(".").append(take_digits(text));
    }
    if (version.contains('.')) return version;
    if (!text.empty()) text.remove_prefix(1);
  }
  return {};
}

std::string format_decimal(double value) {
  const long long thousandths = (static_cast<long long>(value * 2000) + 1) / 2;
  std::string fraction = std::to_string(1000 + thousandths % 1000).substr(1);
  fraction.erase(fraction.find_last_not_of('0') + 1);
  return std::to_string(thousandths / 1000) + (fraction.empty() ? "" : "." + fraction);
}

std::optional<bool> parse_switch(std::string_view text) {
  const std::string word = lower(trim(text));
  if (word == "1" || word == "on" || word == "yes" || word == "y" || word == "true") return true;
  if (word == "0" || word == "off" || word == "no" || word == "n" || word == "false") return false;
  return std::nullopt;
}

bool natural_less(std::string_view left, std::string_view right) {
  const bool tie_break = left < right;
  while (!left.empty() && !right.empty()) {
    if (is_digit(left[0]) && is_digit(right[0])) {
      std::string_view a = take_digits(left);
      std::string_view b = take_digits(right);
      while (a.starts_with('0')) a.remove_prefix(1);
      while (b.starts_with('0')) b.remove_prefix(1);
      if (a != b) return a.size() != b.size() ? a.size() < b.size() : a < b;
    } else if (left[0] != right[0]) {
      return left[0] < right[0];
    } else {
      left.remove_prefix(1);
      right.remove_prefix(1);
    }
  }
  return left.empty() && right.empty() ? tie_break : left.empty();
}

void sort_naturally(Strings& items) { std::ranges::sort(items, natural_less); }

Strings split_words(std::string_view text) {
  Strings words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (quote == 0 && is_blank(c)) {
      in_word = false;
      continue;
    }
    if (!in_word) words.emplace_back();
    in_word = true;
    if (c == '\\' && quote != '\'' && i + 1 < text.size()) {
      words.back() += text[++i];
    } else if (quote == 0 && (c == '\'' || c == '"')) {
      quote = c;
    } else if (quote != 0 && c == quote) {
      quote = 0;
    } else {
      words.back() += c;
    }
  }
  return words;
}

std::string shell_quote(std::string_view text) {
  return "'" + replace_all(text, "'", "'\\''") + "'";
}

std::string shell_word(std::string_view text) {
  const bool plain = !text.empty() && std::ranges::all_of(text, [](char c) {
    return is_letter(c) || is_digit(c) || std::string_view("_-+./:,=@").contains({&c, 1});
  });
  return plain ? std::string(text) : shell_quote(text);
}

std::size_t utf8_length(std::string_view text) {
  if (text.empty()) return 0;
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return 1;
  const std::size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  if (lead < 0xc2 || lead > 0xf4 || text.size() < length) return 0;
  std::uint32_t code = lead & (0xffU >> (length + 1));
  for (std::size_t i = 1; i < length; ++i) {
    if ((text[i] & 0xc0) != 0x80) return 0;
    code = code << 6 | (static_cast<unsigned char>(text[i]) & 0x3fU);
  }
  const bool overlong = (length == 3 && code < 0x800) || (length == 4 && code < 0x10000);
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  const bool barred_from_xml = code == 0xfffe || code == 0xffff || code > 0x10ffff;
  return overlong || surrogate || barred_from_xml ? 0 : length;
}

std::string printable(std::string_view text) {
  constexpr std::string_view hex = "0123456789abcdef";
  std::string result;
  while (!text.empty()) {
    const auto lead = static_cast<unsigned char>(text[0]);
    const std::size_t length = utf8_length(text);
    const bool c1_control = length == 2 && text.substr(0, 2) < "\xc2\xa0";
    if (length == 0 || lead < 0x20 || lead == 0x7f || c1_control) {
      result += {'\\', 'x', hex[lead >> 4], hex[lead & 0xfU]};
      text.remove_prefix(1);
    } else {
      result += text.substr(0, length);
      text.remove_prefix(length);
    }
  }
  return result;
}

std::string format_size(std::uint64_t bytes) {
  constexpr std::uint64_t step = 1024;
  if (bytes < step) return std::to_string(bytes) + " bytes";
  for (const char* unit : {" KiB", " MiB"}) {
    bytes /= step;
    if (bytes < step || (bytes % step != 0 && bytes < 10 * step))
      return std::to_string(bytes) + unit;
  }
  return std::to_string(bytes / step) + " GiB";
}

}  // namespace ibdetect
