#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Text helpers. None of them depends on the locale.
namespace ibdetect {

using Strings = std::vector<std::string>;

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

void add_once(Strings& items, const std::string& item);
/// `text`, or `otherwise` when that is empty.
std::string or_else(const std::string& text, const std::string& otherwise);

std::string_view trim(std::string_view text);
std::string lower(std::string_view text);
std::string upper(std::string_view text);
/// Removes the first line from `text` and returns it, trimmed.
std::string_view next_line(std::string_view& text);
/// The non-empty pieces between any of the separator characters.
Strings split(std::string_view text, std::string_view separators);
std::string join(const Strings& items, std::string_view separator);
/// "a, b, c, d and 5 more"
std::string name_some(const Strings& items);
/// "1 port", "2 ports"
std::string count_of(std::size_t count, const std::string& noun);
/// What follows the first `marker`; empty if there is none.
std::string_view after(std::string_view text, std::string_view marker);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
/// At most one line of a report.
std::string excerpt(std::string_view text);

/// The number that `text` starts with, in decimal or with a 0x prefix.
std::optional<std::uint64_t> leading_number(std::string_view text);
/// As leading_number, for values that fit an int.
std::optional<int> leading_int(std::string_view text);
/// The decimal such as "2.5" that `text` starts with.
std::optional<double> leading_decimal(std::string_view text);
/// The first dotted number in `text`, such as "3.3.0".
std::string first_version(std::string_view text);
/// "2.5", "100"; for a value that is not negative
std::string format_decimal(double value);
/// 1/0, ON/OFF, yes/no or true/false, in any case.
std::optional<bool> parse_switch(std::string_view text);
/// Orders runs of digits by value: mlx5_2 comes before mlx5_10, and 9.1 before 10.0.
bool natural_less(std::string_view left, std::string_view right);

void sort_naturally(Strings& items);

/// Splits as a shell would, honouring quotes and backslashes and expanding nothing.
Strings split_words(std::string_view text);
/// Always in single quotes.
std::string shell_quote(std::string_view text);
/// Quoted only where a shell needs it.
std::string shell_word(std::string_view text);

/// The length of the valid UTF-8 character that `text` starts with, or 0.
std::size_t utf8_length(std::string_view text);
/// Valid UTF-8 on one line: control characters and stray bytes are spelled \xNN.
std::string printable(std::string_view text);

/// "64 KiB", "1 GiB"; rounded down
std::string format_size(std::uint64_t bytes);

}  // namespace ibdetect
