#pragma once

#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "snapshot/record/address_mask.h"
#include "support/text.h"

namespace ibdetect {

using Words = std::unordered_set<std::string>;

/// Which numbers a line may keep.
enum class Numbers {
  zero,     ///< 0 alone: enough to tell root from other users
  small,    ///< up to three digits, versions and PCI addresses
  release,  ///< those, in the name of a distribution
  models,   ///< those, and the words of a GPU's model name
  all,      ///< any, in a line that is known to hold a figure, up to its first private word
};

/// Rewrites text so that only public words are left. Every other word becomes an alias such as
/// x12x, and each address a stand-in; the same word gets the same alias in every text.
/// Punctuation stays, so a path keeps its shape. The time is linear in the length of the text.
class TextRedactor {
 public:
  /// `also_public` is kept in addition to the public words, and must outlive this object.
  explicit TextRedactor(const Words& also_public) : also_public_(also_public) {}

  /// From now on replaces `name`, in any letter case, even if it is made of public words.
  void replace_name(const std::string& name, const std::string& replacement);
  /// From now on replaces a public word, in any letter case, except where it names a product.
  /// An alias in "RTX 6000 Ada" would give the word away.
  void hide_word(std::string_view word) { private_words_.insert(lower(word)); }
  std::string line(std::string_view text, Numbers numbers = Numbers::small);
  std::string alias(std::string_view word);
  Address address(const Address& real) { return mask_(real); }
  /// The words that got an alias, apart from those that were aliases already.
  [[nodiscard]] Strings hidden_words() const;

 private:
  class Scanner;

  const Words& also_public_;
  std::unordered_map<std::string, std::string> names_;
  Words private_words_;
  std::set<std::size_t, std::greater<>> name_lengths_;
  std::unordered_map<std::string, std::size_t> aliases_;
  AddressMask mask_;
};

}  // namespace ibdetect
