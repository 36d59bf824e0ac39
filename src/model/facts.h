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
#include "model/build_facts.h"
#include "model/job_variables.h"
#include "model/link_layer.h"
#include "model/settings.h"

// Even an unused member costs compile time, so a part that is left out takes its members with it.
#ifndef IBDETECT_WITHOUT_BACKENDS
#include "model/backend_facts.h"
#endif
#ifndef IBDETECT_WITHOUT_JOBS
#include "model/fabric.h"
#include "model/job_facts.h"
#endif

// What the probes saw, as plain data. Judging it is the business of verdict/.
namespace ibdetect {

/// Where we are running, which decides the wording of each fix.
struct Platform {
  enum class Family { other, debian, redhat, suse };
  enum class Launcher { shell, docker, kubernetes, slurm, systemd };
  Family family = Family::other;
  Launcher launcher = Launcher::shell;
  bool conda = false;
  bool root = false;
};

/// In the order of the numbers that ibv_devinfo and sysfs print.
enum class PortState { unknown, down, init, armed, active };

struct PortFacts {
  int number = 0;
  PortState state = PortState::unknown;
  LinkLayer link_layer = LinkLayer::unknown;
  std::optional<int> mtu;
  std::optional<double> rate_gbps;
  bool gid_table_read = false;
  int gid_table_size = 0;        ///< 0 if it is not known
  bool has_manager_lid = false;  ///< a subnet manager has reached it at some time
#ifndef IBDETECT_WITHOUT_JOBS
  std::vector<Gid> gids;
  std::optional<int> partition;  ///< InfiniBand: the key at index 0
  std::string interface;         ///< the network interface, where it was needed and found
  bool ipv6_off = false;         ///< on that interface
  bool is_foreign = false;       ///< all of its interfaces are in other network namespaces
#endif
};

/// In the order of enum ibv_transport_type. RoCE counts as `infiniband` there.
enum class Transport { infiniband, iwarp, usnic, usnic_udp, unknown };

/// The rate that NVSwitch management functions show.
inline constexpr double management_gbps = 100;

struct DeviceFacts {
  std::string name;
  std::string firmware;
  Transport transport = Transport::infiniband;
  int vendor = 0;
  int part = 0;
  std::string board;
  std::string driver;             ///< read only where the advice depends on it
  bool manages_switches = false;  ///< its own product data says that it manages NVSwitches
  int port_count = 0;
  std::vector<PortFacts> ports;
#ifndef IBDETECT_WITHOUT_JOBS
  PciPlace place;
#endif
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
  bool has_vanished = false;  ///< it went away while we looked
  bool no_uverbs = false;     ///< the kernel offers it no user-space interface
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
  bool known = true;           ///< false if the list could not be read
  bool has_uverbs = false;     ///< some device has a user-space interface, so its module is loaded
  bool is_namespaced = false;  ///< each device shows in only one network namespace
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

struct Machine {
  std::string label;  ///< a target's file name; empty for this machine
  std::string arch;
  // The settings that it was examined under, which for a target are its own.
  std::string given_devinfo;
  double timeout = 0;

  Platform platform;
  DevinfoFacts devinfo;
  KernelFacts kernel;
  RuntimeLibrary runtime;
#ifndef IBDETECT_WITHOUT_JOBS
  Memlock memlock;
  UserSettings environment;         ///< its values of job_variables()
  std::string preset_device;        ///< the name of the device, if the user preset it as uverbsN
  std::optional<Selection> agreed;  ///< what the ranks of a launch chose together
  PytorchFacts pytorch;
  TrafficFacts traffic;
#endif
#ifndef IBDETECT_WITHOUT_BACKENDS
  GpuFacts nvidia;
  GpuFacts amd;
  IpuFacts ipu;
  std::optional<PeerMemory> peer_memory;  ///< empty if it is not known
#endif

  [[nodiscard]] std::string title() const { return or_else(label, "this machine"); }
};

struct Facts {
  std::vector<Check> examined;  ///< the checks that can be judged
  UserSettings user;
  Platform platform;
  Compiler compiler;
  BuildFacts build;

#ifndef IBDETECT_WITHOUT_BACKENDS
  GlooFacts gloo;
  std::map<Check, Toolkit> toolkits;
#endif
#ifndef IBDETECT_WITHOUT_JOBS
  std::optional<FabricFacts> fabric;  ///< empty unless this rank met its peers
#endif
  /// This machine, or the targets. Empty in a cross build with no target.
  std::vector<Machine> machines;
};

}  // namespace ibdetect
