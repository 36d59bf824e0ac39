#pragma once

#include <array>

#include "ibdetect/options.h"

// The companions' rows of ibdetect/checks.def as data. That file explains each column.
namespace ibdetect {

struct CompanionInfo {
  Check check;
  const char* library;  ///< without ".so"
  const char* header;
  const char* function;
  const char* debian;
  const char* redhat;
  const char* suse;
};

inline constexpr std::array companion_table = {
#define IBDETECT_COMPANION(name, ...) CompanionInfo{Check::name, "lib" #name, __VA_ARGS__},
#include "ibdetect/checks.def"
};

constexpr const CompanionInfo& companion_info(Check check) {
  std::size_t row = 0;
  while (companion_table.at(row).check != check) ++row;
  return companion_table.at(row);
}

}  // namespace ibdetect
