#pragma once

#include <optional>
#include <string>

#include "checks/build/build.h"
#include "checks/build/facts.h"
#include "model/findings.h"

// The words for where a candidate came from, and for what became of it.
namespace ibdetect {

struct Rejection {
  std::optional<Code> code;  ///< empty for a place that holds nothing to reject
  std::string text;
};

inline constexpr const char* replacement_fix =
    "Take the other rdma-core out of LD_LIBRARY_PATH, or put this one's folder before it.";

Rejection describe_fate(const Candidate& tried);
std::string source_name(Source source);

}  // namespace ibdetect
