#pragma once

#include <string>
#include <vector>

#include "ibdetect/report.h"

// The rows of model/findings.def as data. That file explains each column.
namespace ibdetect {

enum class Code {
#define IBDETECT_FINDING(name, ...) name,
#include "model/findings.def"
};

enum class Absence { never, without_rdma, always };
enum class Effect { none, warns_builds, stops_backend, warns_jobs };

/// The public spelling, such as "port-down".
std::string code_name(Code code);
Code code_of(const Finding& finding);
Absence absence_of(const Finding& finding);
/// `none` for every finding of severity `info`.
Effect effect_of(const Finding& finding);

}  // namespace ibdetect
