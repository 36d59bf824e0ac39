#include <gtest/gtest.h>

#include <random>

#include "entry_points.h"
#include "host/files.h"
#include "support/path.h"

namespace ibdetect::fuzz {
namespace {

constexpr unsigned rounds = 200;

std::string read_text(const std::string& path) { return read_file(path, 1U << 20).text; }

Strings read_seeds(const std::string& name) {
  const std::string folder = IBDETECT_FUZZ_DIR "/seeds/" + name;
  Strings seeds;
  for (const std::string& file : split(list_directory(folder, "").text, "\n"))
    seeds.push_back(read_text(join_path(folder, file)));
  return seeds;
}

/// The quoted entries of the libFuzzer dictionary, in which \xNN is the only escape used.
Strings read_words() {
  Strings words;
  for (const std::string& line : split(read_text(IBDETECT_FUZZ_DIR "/words.dict"), "\n")) {
    if (line[0] != '"') continue;
    std::string word = line.substr(1, line.size() - 2);
    for (auto at = word.find("\\x"); at != std::string::npos; at = word.find("\\x", at + 1))
      word.replace(at, 4, 1, static_cast<char>(std::stoi(word.substr(at + 2, 2), nullptr, 16)));
    words.push_back(word);
  }
  return words;
}

/// Gives the same inputs everywhere: the engine is standard, and no distribution is used.
class Mutator {
 public:
  explicit Mutator(unsigned seed) : random_(seed) {}

  std::string mutate(const Strings& seeds) {
    std::string text = pick(seeds);
    for (std::size_t edits = 1 + below(6); edits > 0; --edits) edit(text, pick(seeds));
    return text;
  }

 private:
  std::size_t below(std::size_t limit) { return random_() % limit; }
  const std::string& pick(const Strings& items) { return items.at(below(items.size())); }

  void edit(std::string& text, const std::string& donor) {
    const std::size_t at = below(text.size() + 1);
    const std::size_t line_end = std::min(text.find('\n', at), text.size());
    const std::size_t value_end = std::min(text.find_first_of("\"\n", at), text.size());
    const std::size_t digit = std::min(text.find_first_of("0123456789", at), text.size());
    const std::size_t from = std::min(donor.find('\n', below(donor.size() + 1)), donor.size());
    switch (below(8)) {
      case 0: text.replace(at, 1, 1, static_cast<char>(below(256))); break;
      case 1: text.erase(at, below(40)); break;
      case 2: text.erase(line_end, text.find('\n', line_end + 1) - line_end); break;
      case 3: text.insert(line_end, donor, from, donor.find('\n', from + 1) - from); break;
      case 4: text.replace(digit, 1, std::to_string(below(10))); break;
      case 5: text.replace(digit, 1, pick(words_)); break;
      default: text.insert(value_end, pick(words_));
    }
  }

  std::mt19937 random_;
  Strings words_ = read_words();
};

/// `--gtest_shuffle --gtest_repeat=N` draws other inputs each time.
void drive(void (*entry_point)(std::string_view), const std::string& name) {
  Strings inputs = read_seeds(name);
  ASSERT_FALSE(inputs.empty());
  const Strings seeds = inputs;
  const int seed =
      testing::GTEST_FLAG(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 1;
  Mutator mutator(static_cast<unsigned>(seed));
  for (unsigned round = 0; round < rounds; ++round) inputs.push_back(mutator.mutate(seeds));
  inputs.emplace_back();
  for (const std::string& input : inputs)
    ASSERT_NO_THROW(entry_point(input)) << "input: " << printable(input);
}

TEST(Fuzz, DevinfoOutput) { drive(fuzz_devinfo, "devinfo"); }
TEST(Fuzz, SysfsValuesAndVersionHeaders) { drive(fuzz_files, "files"); }
TEST(Fuzz, Snapshots) { drive(fuzz_snapshot, "snapshot"); }

}  // namespace
}  // namespace ibdetect::fuzz
