#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "host/host.h"
#include "ibdetect/options.h"
#include "ibdetect/report.h"

// What the probes saw, as plain data. Judging it is the business of verdict/.
namespace ibdetect {

/// Options with the environment's settings filled in and every path absolute.
struct Settings : Options {
  std::string mode_source;  ///< the setting that gave the mode; empty for the default

  [[nodiscard]] Mode chosen_mode() const { return mode.value_or(Mode::automatic); }
  [[nodiscard]] double seconds() const { return timeout.value_or(20); }
  [[nodiscard]] bool asks_for(Check check) const { return has(require, check) || has(with, check); }
};

/// Where we are running, which decides the wording of each fix.
struct Platform {
  enum class Family { other, debian, redhat, suse };
  enum class Launcher { shell, docker, kubernetes, slurm, systemd };
  Family family = Family::other;
  Launcher launcher = Launcher::shell;
  bool conda = false;
  bool root = false;
};

// ---- The machine whose files the linker sees ----

struct Compiler {
  std::string asked;  ///< as the user wrote it
  Strings command;    ///< with its flags; empty if the program was not found
  std::string arch;
  std::string sysroot;
  Strings library_dirs;
  Strings multiarch;    ///< such as x86_64-linux-gnu
  bool is_gcc = false;  ///< By its name. gcc is a tenth faster with -pipe, which nvc refuses.
  bool cross = false;
};

inline bool runs_on(const std::string& program_arch, const std::string& machine_arch) {
  return program_arch == machine_arch || (program_arch == "i386" && machine_arch == "x86_64");
}

struct Candidate {
  enum class Fate {
    chosen,
    empty_dir,
    no_dir,
    outside_sysroot,
    unreadable,
    dangling,
    not_a_file,
    archive,
    stub_dir,
    unsafe_path,
    foreign,
    damaged,
    no_header,
    bad_header,
    mixed_headers,
    lacks_verbs,
    link_failed,
    not_judged,
  };
  std::string source;
  std::string library;  ///< the directory, where it holds no library
  std::string include_dir;
  Fate fate = Fate::not_judged;
  std::string detail;
};

struct BuildFacts {
  enum class Obstacle { none, no_compiler, compiler_failed, compiler_timeout, no_evidence };
  Obstacle obstacle = Obstacle::none;  ///< what kept the search from an answer
  std::string obstacle_detail;
  std::vector<Candidate> candidates;  ///< in search order
  std::optional<Verbs> verbs;
  std::string real_library;
  int symbol_node = 0;       ///< N of the library's newest IBVERBS_1.N
  std::string stray_header;  ///< a verbs.h that was seen though no library was
};

struct GlooFacts {
  std::optional<Gloo> gloo;
  std::string headers_only;  ///< an include directory whose library was not found
  bool complete = true;
};

struct Toolkit {
  Backend backend;
  std::string given_by;  ///< the setting that named the only root to try
  Strings broken;        ///< for each half-installed root: where, and what it lacks
  Strings missing_parts;
  bool complete = true;
  std::string user_architectures;

  // CUDA
  Strings nvcc_architectures;
  std::string host_compiler;  ///< gcc or clang
  int host_compiler_major = 0;
  int host_compiler_limit = 0;

  // Poplar
  Strings enable_scripts;  ///< still to be sourced
};

// ---- The machine where the job will run ----

struct Gid {
  enum class Version : std::uint8_t { unknown, v1, v2 };
  int index = 0;
  std::array<std::uint8_t, 16> bytes{};
  Version version = Version::unknown;
};

struct PortFacts {
  Port port;
  std::vector<Gid> gids;
  bool gid_table_read = false;
  std::string interface;  ///< the network interface, where it was needed and found
  bool ipv6_off = false;  ///< on that interface
};

struct PciPlace {
  std::string path;  ///< under /sys/devices
  std::string numa_node;
};

struct DeviceFacts {
  std::string name;
  std::string firmware;
  int transport = 0;  ///< as in enum ibv_transport_type; -1 if invalid
  int vendor = 0;
  int port_count = 0;
  std::vector<PortFacts> ports;
  PciPlace place;
};

struct DevinfoFacts {
  std::string path;  ///< empty if there is none
  Ending ending = Ending::unrecorded;
  int code = 0;
  bool printed = false;  ///< anything at all, on standard output
  std::vector<DeviceFacts> devices;
  Strings messages;  ///< its distinct warnings and errors

  /// The first message that holds `text`, or an empty string.
  [[nodiscard]] std::string message_with(std::string_view text) const {
    for (const std::string& message : messages) {
      if (contains(message, text)) return message;
    }
    return {};
  }
};

/// A device that the kernel has and ibv_devinfo did not print.
struct DroppedDevice {
  std::string name;
  std::string driver;
  int node_type = 0;
  bool no_uverbs = false;  ///< the kernel offers it no user-space interface
  std::string node;
  Outcome node_access = Outcome::unrecorded;
};

/// An RDMA adapter on the PCI bus for which the kernel has no RDMA device.
struct IdleAdapter {
  std::string address;
  std::string driver;  ///< empty if none is bound
  std::string module;  ///< the one that would provide the RDMA device
  bool module_loaded = false;
};

struct KernelFacts {
  Strings devices;
  bool known = true;  ///< false if the list could not be read
  std::vector<DroppedDevice> dropped;
  std::vector<IdleAdapter> idle_adapters;
  Strings provider_files;
};

/// The libibverbs that the loader finds for a program with no RPATH.
struct RuntimeLibrary {
  std::string path;
  std::string real_path;
  std::string version;
  int symbol_node = 0;
  bool from_ld_library_path = false;
  bool known = false;
};

struct Memlock {
  bool known = false;
  std::optional<std::uint64_t> soft;  ///< empty when nothing limits it
  std::optional<std::uint64_t> hard;
};

struct TrafficFacts {
  std::string program;  ///< empty if there is none
  Process run;
};

struct Gpu {
  Accelerator accelerator;
  bool visible = true;
  PciPlace place;
};

struct GpuFacts {
  std::vector<Gpu> gpus;
  std::string driver_version;
  bool complete = true;
  std::string problem;        ///< why the GPUs could not be listed
  bool order_is_sure = true;  ///< false if indices in *_VISIBLE_DEVICES may mean other GPUs
  std::string stub_driver;    ///< CUDA: a stub libcuda on the loader's path
  Outcome kfd_access = Outcome::unrecorded;
};

struct IpuFacts {
  std::vector<Accelerator> local;
  std::string fabric_config;  ///< the variable or folder that configures IPU-over-Fabric
  bool complete = true;
};

struct Machine {
  std::string label;  ///< a target's file name; empty for this machine
  std::string arch;
  Settings settings;  ///< those it was examined under
  Platform platform;
  DevinfoFacts devinfo;
  KernelFacts kernel;
  RuntimeLibrary runtime;
  Memlock memlock;
  TrafficFacts traffic;
  GpuFacts nvidia;
  GpuFacts amd;
  IpuFacts ipu;
  std::optional<Strings> peer_memory;  ///< the peer-memory modules that are loaded, if known

  [[nodiscard]] std::string title() const { return or_else(label, "this machine"); }
};

struct Facts {
  std::vector<Check> examined;  ///< the checks that can be judged
  Platform platform;
  Compiler compiler;
  BuildFacts build;
  GlooFacts gloo;
  std::map<Check, Toolkit> toolkits;
  /// This machine, or the targets. Empty in a cross build with no target.
  std::vector<Machine> machines;
};

}  // namespace ibdetect
