// Shows in a moment whether a compiler knows C++17 and makes programs that run on this machine.
#include <charconv>

int main() {
  try {
    throw std::errc();
  } catch (const std::errc&) {
    return 0;
  }
}
