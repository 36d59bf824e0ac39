#pragma once

#include "verdict/judgement.h"

// What the CUDA and ROCm judges share.
namespace ibdetect {

/// Reports a toolkit whose code would run on none of this machine's GPUs, because they are all the
/// `other` vendor's. A target is judged by its driver instead.
void check_vendor(const Facts& facts, Check backend, GpuFacts Machine::*own,
                  GpuFacts Machine::*other, const std::string& list_variable, Judgement& judgement);

}  // namespace ibdetect
