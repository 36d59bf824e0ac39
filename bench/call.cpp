// Times one call of the library, apart from the start of the process.
#include <ibdetect/detect.h>

#include <chrono>
#include <iostream>

int main() {
  const auto start = std::chrono::steady_clock::now();
  const ibdetect::Report report = ibdetect::detect();
  const auto elapsed = std::chrono::steady_clock::now() - start;
  std::cout << "microseconds=" << elapsed / std::chrono::microseconds(1) << '\n';
  return report.enabled ? 0 : 1;
}
