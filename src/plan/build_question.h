#pragma once

#include <map>
#include <string>

#include "ibdetect/report.h"
#include "model/check.h"
#include "model/settings.h"

// What one find_package(IBDetect) asks, and the settings that follow from it.
namespace ibdetect {

/// The component of a project that links libibverbs whatever the hardware is.
inline constexpr const char* link_component = "link";
/// In the memory of a call that asked for the verdict on the transport.
inline constexpr const char* transport_mark = "<transport>";

Strings component_names();

/// Every CMake variable that the package passes on.
Strings package_variables();

/// It holds the caller's own values of package_variables(), and the keys that the package adds:
///   required, optional   the components of this call
///   earlier              memory() of the call before it, in this directory or above
///   compiler, flags, flag_list   the project's compiler, and its flags as text and as a list
///   traffic_program, proof_dir   as in Options
struct PackageQuestion : CMakeVariables {
  /// The components of this call and of the earlier ones. They stay asked for, so that
  /// IBDetect::config never loses a definition.
  [[nodiscard]] Strings components() const;
  /// Whether this call and the earlier ones want libraries alone, and no verdict on the transport.
  [[nodiscard]] bool only_links() const;
  /// What the next call must know of this one, which had `report` for its answer.
  [[nodiscard]] Strings memory(const Report& report) const;
  /// Throws an Error that names the variable whose value is bad.
  [[nodiscard]] Settings settings() const;
};

}  // namespace ibdetect
