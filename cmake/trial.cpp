// A program that needs the C++ runtime, for trying link flags.
#include <system_error>

int main() {
  try {
    throw std::errc();
  } catch (const std::errc&) {
    return 0;
  }
}
