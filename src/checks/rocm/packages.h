#pragma once

#include "checks/rocm/rocm.h"
#include "host/host.h"

// A project that builds HIP loads two CMake packages of the toolkit's: hip-lang, through
// enable_language(), and hip. Either can stop it although the compiler works, so CMake is asked.
namespace ibdetect {

/// The project's own variables that those packages read.
inline constexpr const char* hip_package_variables =
    "CMAKE_PREFIX_PATH AMDDeviceLibs_DIR amd_comgr_DIR hsa-runtime64_DIR "
    "CLANGRT_BUILTINS HSA_HEADER";

class HipPackages {
 public:
  /// Starts CMake, if there is one. `clang` is the compiler for HIP.
  HipPackages(Survey& survey, const Toolkit& toolkit, const std::string& clang);

  /// Starts CMake again, if it has refused a package as too old. load() does this too.
  void allow_old_policies();
  /// Why the packages do not load. Nothing if they do, or if CMake or a snapshot does not say.
  std::optional<Obstacle> load();
  /// The same for the libraries' packages, after load(). It leaves out those that are missing.
  std::optional<Obstacle> load_libraries(const Toolkit& toolkit);

 private:
  void define_too(const std::string& name, const std::string& value);

  Survey& survey_;
  Command command_;
};

}  // namespace ibdetect
