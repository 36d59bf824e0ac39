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
#include "model/endpoint.h"
#include "model/settings.h"

// What the probes saw, as plain data. Judging it is the business of verdict/.
namespace ibdetect {

/// The user's own values of the variables that a plan reads.
struct UserSettings {
  std::map<std::string, std::string> values;

  /// Empty if it is not set. Throws std::out_of_range unless Settings::plan_variables named it.
  [[nodiscard]] const std::string& operator[](const std::string& name) const {
    return values.at(name);
  }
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
  bool described = false;  ///< whether it has been asked for its architecture and folders
};

inline bool runs_on(const std::string& program_arch, const std::string& machine_arch) {
  return program_arch == machine_arch || (program_arch == "i386" && machine_arch == "x86_64");
}

/// What led the search to a folder.
enum class Source {
  given_root,
  cmake_prefix_path,
  cmake_library_path,
  library_path,
  ld_library_path,
  conda_prefix,
  pkg_config,
  compiler,
  system,
};

struct Candidate {
  enum class Fate {
    chosen,
    empty_dir,
    no_dir,
    outside_sysroot,
    unreadable_dir,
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
    static_link,
    link_failed,
    not_judged,
  };
  Source source = Source::system;
  std::string library;  ///< the directory, where it holds no library
  std::string include_dir;
  Fate fate = Fate::not_judged;
  std::string detail;

  /// False for a folder in which no libibverbs was seen.
  [[nodiscard]] bool is_library() const {
    return fate != Fate::empty_dir && fate != Fate::no_dir && fate != Fate::outside_sysroot &&
           fate != Fate::unreadable_dir;
  }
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
  int index = 0;
  Address address{};
  RoceVersion version = RoceVersion::unknown;
};

/// In the order of the numbers that ibv_devinfo and sysfs print.
enum class PortState { unknown, down, init, armed, active };

struct PortFacts {
  int number = 0;
  PortState state = PortState::unknown;
  LinkLayer link_layer = LinkLayer::unknown;
  std::optional<int> mtu;
  std::optional<double> rate_gbps;
  std::vector<Gid> gids;
  bool gid_table_read = false;
  std::string interface;  ///< the network interface, where it was needed and found
  bool ipv6_off = false;  ///< on that interface
};

struct PciPlace {
  std::string path;  ///< under /sys/devices
  std::string numa_node;
};

/// In the order of enum ibv_transport_type. RoCE counts as `infiniband` there.
enum class Transport { infiniband, iwarp, usnic, usnic_udp, unknown };

struct DeviceFacts {
  std::string name;
  std::string firmware;
  Transport transport = Transport::infiniband;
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
  Strings messages;  ///< its distinct warnings and errors, without "libibverbs: Warning: "

  /// The first message that starts with `opening`, or an empty string. The rest of a message may
  /// be a path or a name, which can hold any words.
  [[nodiscard]] std::string message_opening(std::string_view opening) const {
    for (const std::string& message : messages) {
      if (starts_with(message, opening)) return message;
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

/// The module that lets an adapter reach each vendor's GPU memory; empty if none is loaded.
struct PeerMemory {
  std::string nvidia;
  std::string amd;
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
  std::optional<PeerMemory> peer_memory;  ///< empty if it is not known

  [[nodiscard]] std::string title() const { return or_else(label, "this machine"); }
};

struct Facts {
  std::vector<Check> examined;  ///< the checks that can be judged
  UserSettings user;
  Platform platform;
  Compiler compiler;
  BuildFacts build;
  GlooFacts gloo;
  std::map<Check, Toolkit> toolkits;
  /// This machine, or the targets. Empty in a cross build with no target.
  std::vector<Machine> machines;
};

}  // namespace ibdetect
