#include <gmock/gmock.h>

#include "support/path.h"
#include "support/text.h"

namespace ibdetect {
namespace {

TEST(Text, NaturalOrderComparesNumbersByValue) {
  Strings names = {"mlx5_10", "mlx5_bond_0", "mlx5_2", "mlx4_0", "mlx5_02"};
  std::ranges::sort(names, natural_less);
  EXPECT_THAT(names, testing::ElementsAre("mlx4_0", "mlx5_02", "mlx5_2", "mlx5_10", "mlx5_bond_0"));
}

TEST(Text, NumbersStopAtTheFirstOtherCharacter) {
  EXPECT_EQ(leading_int(" 0x15b3\n"), 0x15b3);
  EXPECT_EQ(leading_int("4: ACTIVE"), 4);
  EXPECT_EQ(leading_int("99999999999"), std::nullopt);
  EXPECT_EQ(leading_decimal("2.5 Gb/sec (1X SDR)"), 2.5);
  EXPECT_EQ(format_decimal(2.5), "2.5");
  EXPECT_EQ(format_decimal(400), "400");
  EXPECT_EQ(first_version("poplar-ubuntu_20_04-3.3.0+7857-b67b"), "3.3.0");
}

TEST(Text, WordsSplitAsInAShell) {
  EXPECT_THAT(split_words(R"(cc  -I"/a b" '-D$x\' c\ d "")"),
              testing::ElementsAre("cc", "-I/a b", "-D$x\\", "c d", ""));
  EXPECT_THAT(split_words(shell_quote("it's $(x)")), testing::ElementsAre("it's $(x)"));
}

TEST(Text, PrintableKeepsLettersAndSpellsOutControls) {
  EXPECT_EQ(printable("caf\xc3\xa9"), "caf\xc3\xa9");
  EXPECT_EQ(printable("\033[2J\n\xff\xc2\x9b"), R"(\x1b[2J\x0a\xff\xc2\x9b)");
}

TEST(Path, PrefixIsAboveLibLib64OrMultiarch) {
  EXPECT_EQ(prefix_of("/opt/x/lib64"), "/opt/x");
  EXPECT_EQ(prefix_of("/usr/lib/aarch64-linux-gnu"), "/usr");
  EXPECT_EQ(prefix_of("/lib"), "/");
  EXPECT_EQ(prefix_of("/opt/x/libs"), "");
  EXPECT_FALSE(is_within("/opt/xy", "/opt/x"));
}

}  // namespace
}  // namespace ibdetect
