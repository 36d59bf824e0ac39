#pragma once

#include <map>
#include <string>

#include "model/check.h"
#include "model/examination.h"

// What one find_package(IBDetect) asks, and the settings that follow from it.
namespace ibdetect {

/// In the memory of a call that asked for the verdict on the transport.
inline constexpr const char* transport_mark = "<transport>";
/// In the memory of a call that searched for the library.
inline constexpr const char* library_mark = "<library>";

Strings component_names();

/// Every CMake variable that the package passes on.
Strings package_variables();

/// It holds the caller's own values of package_variables(), and the keys that the package adds:
///   required, optional   the components of this call
///   earlier              memory() of the call before it, in this directory or above
///   compiler, flags, flag_list   the project's compiler, and its flags as text and as a list
///   traffic_program, proof_dir   as in Options
///   names                the arguments of ibdetect_check(), which asks nothing else
struct PackageQuestion : CMakeVariables {
  /// The components of this call and of the earlier ones. They stay asked for, so that
  /// IBDetect::config never loses a definition.
  [[nodiscard]] Strings components() const;
  [[nodiscard]] std::vector<NameQuestion> names() const {
    return parse_name_questions(list("names"), "ibdetect_check()");
  }
  /// What the next call must know of this one, which had `seen` for its answer.
  [[nodiscard]] Strings memory(const Examination& seen) const;
  /// Throws an Error that names the variable whose value is bad.
  [[nodiscard]] Settings settings() const;
};

}  // namespace ibdetect
