#pragma once

#include <new>

#include "ibdetect/detect.h"

// How both programs word the exception that ends them.
namespace ibdetect {

inline const char* explain(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error) == nullptr) return error.what();
  return "there is not enough memory. Free some, or raise the limit (ulimit -v, or the job's own).";
}

}  // namespace ibdetect
