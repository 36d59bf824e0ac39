#include "snapshot/record/text_redactor.h"

#include <array>

#include "snapshot/record/public_words.h"

namespace ibdetect {
namespace {

constexpr std::string_view decimal_digits = "0123456789";
constexpr std::string_view hexadecimal_digits = "0123456789abcdefABCDEF";
constexpr std::size_t longest_name = 255;

bool is_one_of(char c, std::string_view set) { return set.contains(c); }

/// Everything but ASCII punctuation and white space, so that no other script or byte slips through.
bool is_word_byte(char c) {
  if (is_letter(c) || is_digit(c)) return true;
  return (c < ' ' || c > '~') && !is_one_of(c, "\t\n\r");
}

bool is_made_of(std::string_view text, std::string_view set) {
  return !text.empty() && text.find_first_not_of(set) == std::string_view::npos;
}

/// In `shape`, # stands for a hexadecimal digit.
bool has_shape(std::string_view text, std::string_view shape) {
  const auto fits = [](char c, char wanted) {
    return wanted == '#' ? is_one_of(c, hexadecimal_digits) : c == wanted;
  };
  return std::ranges::equal(text, shape, fits);
}

bool is_alias(std::string_view word) {
  return word.size() > 2 && word.front() == 'x' && word.back() == 'x' &&
         is_made_of(word.substr(1, word.size() - 2), decimal_digits);
}

/// Up to three digits with no padding, and perhaps the letter of an architecture such as 90a.
bool is_small_number(std::string_view word) {
  if (word.ends_with('a') || word.ends_with('f')) word.remove_suffix(1);
  return word.size() <= 3 && is_made_of(word, decimal_digits) && (word[0] != '0' || word == "0");
}

}  // namespace

/// One pass over one line. Each take_...() consumes a piece if one of its kind starts here.
class TextRedactor::Scanner {
 public:
  Scanner(TextRedactor& owner, std::string_view text, Numbers numbers)
      : owner_(owner), text_(text), numbers_(numbers) {}

  std::string run() {
    while (at_ < text_.size()) {
      const bool taken = take_name() || take_pci_address() || take_colon_groups() ||
                         take_dotted_number() || take_word();
      if (!taken) take_punctuation();
    }
    return std::move(result_);
  }

 private:
  [[nodiscard]] std::string_view before() const { return text_.substr(0, at_); }
  [[nodiscard]] std::string_view ahead(std::size_t length) const {
    return text_.substr(at_, length);
  }
  [[nodiscard]] char peek(std::size_t offset) const {
    return at_ + offset < text_.size() ? text_[at_ + offset] : '\n';
  }

  [[nodiscard]] bool splits_dotted_number(std::size_t length) const {
    return length > 0 && is_digit(peek(length - 1)) && peek(length) == '.' &&
           is_digit(peek(length + 1));
  }

  bool put(std::size_t length, std::string_view replacement) {
    result_ += replacement;
    at_ += length;
    return true;
  }
  bool keep(std::size_t length) { return put(length, ahead(length)); }
  bool hide(std::size_t length) {
    if (numbers_ == Numbers::all) numbers_ = Numbers::small;
    return put(length, owner_.alias(ahead(length)));
  }

  bool take_name() {
    if (!is_word_byte(peek(0))) return false;
    for (const std::size_t length : owner_.name_lengths_) {
      if (at_ + length > text_.size() || is_word_byte(peek(length))) continue;
      if (splits_dotted_number(length)) continue;
      const auto name = owner_.names_.find(lower(ahead(length)));
      if (name != owner_.names_.end()) return put(length, name->second);
    }
    return false;
  }

  bool take_pci_address() {
    for (const std::string_view shape : {"####:##:##.#", "0000####:##:##.#", "pci####:##"}) {
      if (has_shape(ahead(shape.size()), shape) && !is_word_byte(peek(shape.size())))
        return keep(shape.size());
    }
    return false;
  }

  /// The length of the hexadecimal groups, joined by colons and dots, that start here.
  [[nodiscard]] std::size_t colon_groups_length() const {
    constexpr std::size_t longest = 64;
    std::size_t length = 0;
    for (std::size_t next = 0; next < longest;) {
      if (is_one_of(peek(next), ":.")) {
        ++next;
      } else if (!is_one_of(peek(next), hexadecimal_digits)) {
        break;
      } else if (!is_word_byte(peek(++next))) {
        length = next;
      }
    }
    // Two colons end a subnet, but in a list such as PATH they are an empty entry.
    const bool ends_subnet = !in_path_ && peek(length) == ':' && peek(length + 1) == ':' &&
                             !is_word_byte(peek(length + 2));
    return length > 0 && ends_subnet ? length + 2 : length;
  }

  /// An IPv6 address, a GID, a GUID or a MAC address.
  bool take_colon_groups() {
    const bool starts_with_gap = ahead(2) == "::" && (at_ == 0 || !is_word_byte(text_[at_ - 1]));
    if (!starts_with_gap && !is_one_of(peek(0), hexadecimal_digits)) return false;
    const std::string_view groups = ahead(colon_groups_length());
    if (std::ranges::count(groups, ':') < 2) return false;
    if (is_made_of(groups, "0:")) return keep(groups.size());
    const bool is_guid = has_shape(groups, "####:####:####:####");
    const auto real = parse_address((is_guid ? "fe80::" : "") + std::string(groups));
    if (!real) return hide(groups.size());

    Address stand_in = owner_.address(*real);
    // A GID whose second half is zero is an unfilled entry of the table, and must remain one.
    if (subnet_of(*real, 64).base == *real && peek(groups.size()) != '/')
      stand_in = subnet_of(stand_in, 64).base;
    const std::string spelled = format_address(stand_in);
    if (is_guid) return put(groups.size(), after(spelled, "::"));
    return put(groups.size(), (is_ipv4(stand_in) ? "::ffff:" : "") + spelled);
  }

  /// A version or an IPv4 address.
  bool take_dotted_number() {
    std::size_t length = 0;
    std::size_t parts = 0;
    bool is_short = true;
    for (std::size_t next = 0; is_digit(peek(next)); ++next) {
      const std::size_t start = next;
      while (is_digit(peek(next))) ++next;
      is_short = is_short && next - start <= (parts == 0 ? 4U : 5U);
      length = next;
      ++parts;
      if (peek(next) != '.') break;
    }
    if (parts < 2) return false;
    if (numbers_ == Numbers::all) return keep(length);
    if (is_short && (parts <= 3 || before().ends_with(".so."))) return keep(length);
    const auto real = parse_address(ahead(length));
    return real ? put(length, format_address(owner_.address(*real))) : hide(length);
  }

  /// Digits that begin a dotted number, as in python3.11, are left for take_dotted_number().
  [[nodiscard]] std::size_t word_length() const {
    std::size_t length = 0;
    while (is_word_byte(peek(length))) ++length;
    if (!splits_dotted_number(length)) return length;
    return ahead(length).find_last_not_of(decimal_digits) + 1;
  }

  /// As a library's name too, because libNAME and -lNAME are public if NAME is.
  [[nodiscard]] bool is_private(std::string_view word) const {
    if (numbers_ == Numbers::release || numbers_ == Numbers::models) return false;
    const std::string folded = lower(word);
    return std::ranges::any_of(
        std::array<std::string_view, 3>{"", "l", "lib"}, [&](std::string_view prefix) {
          return folded.starts_with(prefix) &&
                 owner_.private_words_.contains(folded.substr(prefix.size()));
        });
  }

  [[nodiscard]] bool is_public(std::string_view word) const {
    if (is_private(word)) return false;
    if (is_public_word(word) || owner_.also_public_.contains(std::string(word))) return true;
    if (numbers_ == Numbers::zero) return word == "0";
    if (word == "max" || word == "page") return peek(word.size()) == '_';  // else a person's name
    if (numbers_ == Numbers::all) {
      return is_board_id(word) ||
             is_made_of(word.starts_with("0x") ? word.substr(2) : word, hexadecimal_digits);
    }
    if (numbers_ == Numbers::models && is_model_word(word)) return true;
    const bool is_attached =
        at_ >= 2 && is_one_of(text_[at_ - 1], "-_") && is_word_byte(text_[at_ - 2]);
    return is_small_number(word) && (!is_attached || takes_a_number(last_word_));
  }

  bool take_word() {
    const std::string_view word = ahead(word_length());
    if (word.empty()) return false;
    const bool stays = is_public(word);
    last_word_ = word;
    last_word_stayed_ = stays;
    return stays ? keep(word.size()) : hide(word.size());
  }

  void take_punctuation() {
    const char mark = peek(0);
    const bool defines = ahead(2) == "-D" && (at_ == 0 || is_one_of(text_[at_ - 1], " \t'\""));
    keep(defines ? 2 : 1);
    if (mark == '/') in_path_ = true;
    if (is_one_of(mark, " \t\n,")) in_path_ = false;
    if (defines) take_definition();
    // What is assigned to a private name is private whole, up to where a folder's name would end.
    if (mark != '=' || last_word_stayed_) return;
    if (const std::size_t length = length_before("/:;,*")) hide(length);
  }

  /// The length up to white space, a quote, or one of `marks`.
  [[nodiscard]] std::size_t length_before(std::string_view marks) const {
    std::size_t length = 0;
    while (!is_one_of(peek(length), " \t\r\n'\"\\") && !is_one_of(peek(length), marks)) ++length;
    return length;
  }

  /// A macro's definition keeps neither its public words nor its punctuation. Slashes and quotes
  /// stay, because the probes split at them.
  void take_definition() {
    while (is_one_of(peek(0), " '\"")) keep(1);  // compilers echo -DNAME as '-D' 'NAME'
    while (!is_one_of(peek(0), " \t\n")) {
      const std::size_t length = length_before("/");
      if (length == 0 || ahead(length) == "." || ahead(length) == "..") {
        keep(std::max<std::size_t>(length, 1));
      } else {
        hide(length);
      }
    }
  }

  TextRedactor& owner_;
  std::string_view text_;
  Numbers numbers_;
  std::size_t at_ = 0;
  std::string result_;
  std::string_view last_word_;
  bool last_word_stayed_ = true;
  bool in_path_ = false;
};

void TextRedactor::replace_name(const std::string& name, const std::string& replacement) {
  if (name.empty() || name.size() > longest_name) return;
  names_.try_emplace(lower(name), replacement);
  name_lengths_.insert(name.size());
}

std::string TextRedactor::line(std::string_view text, Numbers numbers) {
  return Scanner(*this, text, numbers).run();
}

std::string TextRedactor::alias(std::string_view word) {
  const auto entry = aliases_.try_emplace(std::string(word), aliases_.size() + 1).first;
  return "x" + std::to_string(entry->second) + "x";
}

Strings TextRedactor::hidden_words() const {
  Strings words;
  for (const auto& entry : aliases_) {
    if (!is_alias(entry.first)) words.push_back(entry.first);
  }
  return words;
}

}  // namespace ibdetect
