#pragma once

#include "checks/build/runtime_library.h"
#include "model/endpoint.h"
#include "model/facts.h"

// What ibv_devinfo and the kernel say of the RDMA devices.
namespace ibdetect {

struct Gid {
  int index = 0;
  Address address{};
  RoceVersion version = RoceVersion::unknown;
  // These are as in Endpoint, and only the `fabric` probe fills them in.
  std::optional<Subnet> subnet = {};
  bool has_gateway = false;
  bool is_on_tunnel = false;  ///< its interface wraps packets, which an adapter does not do
};

/// A queue pair holds a GID's index in one byte.
inline constexpr int most_gids_on_a_port = 256;
/// How many of a port's addresses are looked up in the routes, and offered to other nodes.
inline constexpr std::size_t most_gids_offered = 32;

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
  std::vector<Gid> gids;
  std::optional<int> partition;  ///< InfiniBand: the key at index 0
  std::string interface;         ///< the network interface, where it was needed and found
  bool ipv6_off = false;         ///< on that interface
  bool is_foreign = false;       ///< all of its interfaces are in other network namespaces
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
      if (message.starts_with(opening)) return message;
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

}  // namespace ibdetect
