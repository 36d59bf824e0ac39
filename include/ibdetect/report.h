#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ibdetect/options.h"

namespace ibdetect {

/// `unknown` means "could not look", and `skipped` "not asked for". Neither is a pass.
enum class Status { skipped, pass, unknown, fail };

enum class Severity { info, warning, error };

const char* to_string(Check check);
const char* to_string(Mode mode);
const char* to_string(Status status);
const char* to_string(Severity severity);

struct CheckResult {
  Status status = Status::skipped;
  bool deciding = false;  ///< `Report::outcome` depends on it
  std::string summary;
};

/// What was seen, and what to do next. `code` is stable; the prose is not.
struct Finding {
  Check check = Check::build;
  std::string code;
  Severity severity = Severity::info;
  std::string message;
  std::string fix;
};

/// The files that the link test proved, and how to link them: any companions, then `library`, then
/// `further_libraries`, with `link_options` and `run_path`.
struct Verbs {
  std::string include_dir;
  std::string library;
  std::string version;  ///< the rdma-core release; empty if the files do not say
  /// What a static program needs after `library`, in this order. Each is a path or -lNAME.
  std::vector<std::string> further_libraries = {};
  std::vector<std::string> link_options = {};  ///< for the compiler, one argument each
  std::string run_path = {};  ///< the folder for -rpath; empty if the program must get none
};

struct Port {
  int number = 0;
  std::string state;       ///< active, armed, init, down or unknown
  std::string link_layer;  ///< infiniband, ethernet or unknown
  std::optional<int> mtu;
  std::optional<double> rate_gbps;
  std::optional<int> gid_index;  ///< the GID to use on this port
  bool usable = false;           ///< Gloo can run on it
  std::string address;           ///< that of its best GID; empty if it has none
  std::string passed_over;       ///< why it was not selected; empty for the selected port
};

struct Device {
  std::string name;
  /// infiniband (Omni-Path too) or roce; else iwarp, efa, usnic, mana, nvswitch or unknown
  std::string kind;
  std::string firmware;
  std::vector<Port> ports;
};

/// The values for Gloo's `transport::ibverbs::attr`. They hold for this run, not for a build.
struct Selection {
  std::string device;
  int port = 0;
  std::optional<int> gid_index;  ///< empty when the GID table could not be read
};

struct Gloo {
  std::string include_dir;
  std::string library;
  bool has_ibverbs = false;
  /// False for the older kind, in which only the class algorithms work over ibverbs.
  bool has_unbound_buffers = false;
};

/// A library that accompanies a toolkit, such as cuDNN.
struct Part {
  std::string version;
  std::string include_dir;
  std::string library;
};

struct Accelerator {
  std::string name;
  std::string architecture;  ///< such as 90 or gfx942; empty if the driver does not say
  std::string pci_address;
};

/// A GPU and the usable RDMA port nearest to it.
struct GpuRoute {
  Accelerator gpu;
  std::optional<Selection> port;
  /// PIX (at most one PCI switch), PXB (several), PHB (a host bridge), SYS (across NUMA nodes)
  /// or unknown.
  std::string distance;
};

/// Toolkit, driver and hardware are separate answers: `found` speaks of the toolkit alone.
struct Backend {
  bool found = false;
  std::string version;
  std::string root;
  std::string compiler;               ///< nvcc, hipcc or popc
  std::map<std::string, Part> parts;  ///< by lower-case name; the runtime library is among them
  std::vector<std::string> architectures;
  std::string driver_version;
  std::vector<Accelerator> devices;
  std::string ipu_access;      ///< IPU only: local, fabric or none; empty if not known
  std::string pytorch_needed;  ///< IPU only: the PyTorch version that this PopTorch needs
};

/// A place where libibverbs was looked for.
struct SearchStep {
  std::string source;  ///< such as LIBRARY_PATH or pkg-config
  std::string path;
  std::string result;
};

struct Report {
  bool enabled = false;    ///< Gloo's InfiniBand transport should be built
  bool undecided = false;  ///< it is off only because a check could not look
  std::string reason;
  Mode mode = Mode::automatic;
  /// The answer to the question asked: the required checks if there are any, else `enabled`.
  Status outcome = Status::fail;
  /// False when a required check, or `build` in mode `on`, did not pass.
  bool requirements_met = true;

  std::map<Check, CheckResult> checks;  ///< build, device, port, and those asked for
  std::optional<Verbs> verbs;
  std::optional<Gloo> gloo;
  std::map<Check, Backend> backends;
  std::vector<Finding> findings;  ///< the most severe first
  std::vector<SearchStep> search;

  // The machine where the job will run; with several targets, the first.
  std::vector<Device> devices;
  std::optional<Selection> selected;
  std::vector<GpuRoute> gpudirect;
  std::string devinfo;          ///< the ibv_devinfo that was run
  std::string runtime_version;  ///< the release of the libibverbs that the loader finds
  std::optional<std::uint64_t> memlock_bytes;  ///< empty when nothing limits it

  /// The libraries of the checks `rdmacm`, `mlx5`, `efa` and `umad`, for those that passed.
  std::map<Check, Part> companions;

  /// The hosts that the `fabric` check blames.
  std::vector<std::string> nodes_at_fault;

  /// The include folder of the `headers` check, if it passed.
  std::string headers;

  [[nodiscard]] Status status(Check check) const {
    const auto found = checks.find(check);
    return found == checks.end() ? Status::skipped : found->second.status;
  }
  [[nodiscard]] bool passed(Check check) const { return status(check) == Status::pass; }
};

}  // namespace ibdetect
