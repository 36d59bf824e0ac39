#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "host/host.h"
#include "ibdetect/report.h"
#include "model/examination.h"

namespace ibdetect {

inline constexpr std::string_view empty_library = "!<arch>\n";

/// A working machine in memory. It starts as Debian with libibverbs, a compiler that links
/// anything, and an ibv_devinfo that lists no device.
class FakeMachine final : public Host {
 public:
  FakeMachine();

  Answer answer(Query query, const std::string& subject) override;
  const Process& run(const Command& command) override;

  void add_program(const std::string& path, const std::string& out, const std::string& err = {},
                   int code = 0);
  void set_devinfo(const std::string& out, const std::string& err = {}, int code = 0);
  /// A device as sysfs and /dev show it, whatever ibv_devinfo says.
  void add_kernel_device(const std::string& name, int index,
                         const std::string& driver = "mlx5_core");
  /// `path` is below /sys/devices, and ends in the PCI address.
  void add_pci_device(const std::string& path, const std::string& vendor,
                      const std::string& pci_class, const std::string& numa_node = "0");
  void remove(const std::string& prefix);

  /// With the variables of every plan.
  Examination examine(const Options& options = {}, Purpose purpose = Purpose::other,
                      const Strings& command = {});
  Report report(const Options& options = {}) { return examine(options).report; }
  Report report_with(Check check);

  std::map<std::string, std::string> files;
  std::map<std::string, std::string> links;  ///< to absolute paths
  std::map<std::string, std::string> variables;
  std::map<std::string, std::string> facts;  ///< the answers to Query::system
  std::map<std::string, Process> programs;
  /// Results by a command's key, or by its first word. They win over `programs`.
  std::map<std::string, Process> runs;
  std::set<std::string> denied;

 private:
  [[nodiscard]] std::string resolve(const std::string& path) const;
  [[nodiscard]] Strings children(const std::string& dir) const;
  [[nodiscard]] Answer about_path(Query query, const std::string& subject) const;
};

/// The plainest way to answer Query::lines.
std::string lines_holding(std::string_view text, const Strings& needles);

inline constexpr const char* port_is_down = "PORT_DOWN (1)";
inline constexpr const char* port_is_active = "PORT_ACTIVE (4)";

/// What `ibv_devinfo -v` prints for a device, and for each of its ports.
std::string device_text(const std::string& name, const std::string& transport = "InfiniBand (0)");
std::string ib_port(int number, const std::string& state = "PORT_ACTIVE (4)", int lane_gbps = 25);
std::string roce_port(int number, const std::map<int, std::string>& gids, int lane_gbps = 25);

Strings codes_of(const Report& report);
/// The finding with that code; its fields are empty if there is none.
Finding finding_of(const Report& report, std::string_view code);
/// "device:port:gid", with "-" for what is missing.
std::string selection_of(const Report& report);

}  // namespace ibdetect
