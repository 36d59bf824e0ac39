#pragma once

#include "plan/build_package.h"

namespace ibdetect {

/// What `ib-detect configure` hands to a build tool other than CMake.
struct FilesPlan {
  static constexpr const char* header_name = "ibdetect_config.h";
  static constexpr const char* pkg_config_name = "ibdetect-verbs.pc";

  PackagePlan::Assignments macros;  ///< one with an empty value is left undefined
  std::string version;              ///< the rdma-core release; 0 if there is none
  bool has_verbs = false;           ///< if not, the flags and macros offer nothing of rdma-core
  Strings compile_flags;
  Strings link_flags;
};

/// `folder` is the absolute path where the files will be. Throws an Error for a path that
/// pkg-config cannot carry.
FilesPlan plan_files(const PackagePlan& package, const Examination& seen,
                     const std::string& folder);

}  // namespace ibdetect
