#pragma once

#include "checks/build/facts.h"
#include "model/check.h"

// The check `build`: libibverbs and its headers are found, and they link.
namespace ibdetect {

namespace code {
inline constexpr Code library_missing{.name = "library-missing", .absence = Absence::without_rdma};
inline constexpr Code library_unusable{.name = "library-unusable"};
inline constexpr Code header_missing{.name = "header-missing", .absence = Absence::without_rdma};
inline constexpr Code header_unusable{.name = "header-unusable"};
inline constexpr Code link_failed{.name = "link-failed"};
inline constexpr Code library_old{.name = "library-old"};
inline constexpr Code library_replaced{.name = "library-replaced", .effect = Effect::warns_builds};
inline constexpr Code link_options_needed{.name = "link-options-needed"};
inline constexpr Code symbol_missing{.name = "symbol-missing"};
inline constexpr Code companion_missing{.name = "companion-missing", .absence = Absence::always};
inline constexpr Code companion_unusable{.name = "companion-unusable"};
inline constexpr Code compiler_missing{.name = "compiler-missing",
                                       .absence = Absence::without_rdma};
inline constexpr Code compiler_failed{.name = "compiler-failed"};
}  // namespace code

Judgement judge_build(const Facts& facts, const Settings& settings);
void describe_build(const Facts& facts, const Settings& settings, Report& report);

}  // namespace ibdetect
