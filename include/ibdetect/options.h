#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ibdetect {

/// One value for each row of checks.def, such as Check::build, Check::port and Check::cuda.
enum class Check {
#define IBDETECT_CHECK(name) name,
#include "ibdetect/checks.def"
};

/// When Gloo's InfiniBand transport is enabled.
enum class Mode {
  automatic,  ///< when `build` and `device` both pass
  on,         ///< when `build` passes; anything else is an error
  off,        ///< never
};

/// What a build system knows about the build that asks. The CMake package fills it in.
struct BuildContext {
  std::vector<std::string> compiler_flags;  ///< compile and link flags, one argument each
  std::vector<std::string> prefixes;        ///< searched before the environment's
  std::vector<std::string> library_dirs;
  std::vector<std::string> include_dirs;
  std::vector<std::string> ignored_dirs;
  bool cross_compiling = false;
  bool is_cmake = false;            ///< refuse paths that a CMake list cannot carry
  bool link_only = false;           ///< test the library alone, and look at no hardware
  std::optional<bool> use_ibverbs;  ///< the user's own USE_IBVERBS
  std::string gloo_root;
  std::string cuda_root;
  std::string cuda_compiler;
  std::string cuda_host_compiler;
  std::string cuda_architectures;  ///< as in CMAKE_CUDA_ARCHITECTURES
  std::string rocm_root;
  std::string hip_architectures;  ///< as in CMAKE_HIP_ARCHITECTURES
  std::string poplar_root;
  std::string proof_dir;  ///< a folder that keeps the proof of the link between runs, if any
};

/// The question to answer. The default asks about this machine, as plain `ib-detect` does.
struct Options {
  // Each setting in this group, when left empty, is read from IBDETECT_<NAME> in the environment.
  std::optional<Mode> mode;
  std::string verbs_root;         ///< the only prefix searched for libibverbs
  std::string devinfo;            ///< the ibv_devinfo to run
  std::optional<double> timeout;  ///< seconds that each child process may take
  std::string compiler;           ///< the command that judges what links
  std::string sysroot;
  std::vector<std::string> target;  ///< snapshots, or folders of them, where the job will run

  std::string replay;          ///< a snapshot to report on, in place of this machine
  std::vector<Check> require;  ///< checks that run and decide `Report::outcome`
  std::vector<Check> with;     ///< further checks that run
  std::string device;          ///< NAME[:PORT],... narrows the selection; else IBDETECT_DEVICE
  int min_ports = 0;           ///< above 0, requires `port` with this many usable ports
  double min_rate = 0;         ///< above 0, requires `port` at this many Gb/s

  BuildContext build;
  /// The `ib-detect-traffic` program. By default: beside the running program, else on PATH.
  std::string traffic_program;
  /// Return once `Report::outcome` is certain, leaving the other checks `skipped`.
  bool stop_early = false;
  /// Set it from a signal handler or another thread: children are killed and detect() throws.
  const std::atomic<bool>* cancel = nullptr;

  // These too, when left empty, are read from IBDETECT_<NAME> in the environment.
  std::string verbs_min_version;           ///< the oldest rdma-core release that will do
  std::vector<std::string> verbs_symbols;  ///< further names that libibverbs must provide
  std::string subnet;  ///< such as 192.0.2.0/24; narrows the selection by address
  std::optional<std::uint64_t> min_memlock;  ///< the bytes that `port` needs; 1 GiB by default
};

}  // namespace ibdetect
