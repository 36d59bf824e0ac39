#include "checks/device/devinfo.h"

#include "checks/build/runtime_library.h"
#include "checks/device/gids.h"
#include "model/check.h"

namespace ibdetect {
namespace {

constexpr std::size_t most_devices = 1024;
constexpr std::size_t most_ports = 4096;
constexpr std::size_t most_gids = 131072;  // more than the output that is kept can really hold

constexpr std::size_t most_messages = 256;

void keep_message(std::string_view line, DevinfoFacts& facts) {
  constexpr std::string_view warning = "libibverbs: Warning: ";
  if (line.starts_with(warning)) line.remove_prefix(warning.size());
  if (!line.empty() && facts.messages.size() < most_messages)
    add_once(facts.messages, excerpt(line));
}

/// The n of "text (n)".
std::optional<int> bracketed(std::string_view value) { return leading_int(after(value, "(")); }

Transport parse_transport(std::string_view value) {
  const auto number = bracketed(value);
  if (!number) return lower(value) == "infiniband" ? Transport::infiniband : Transport::unknown;
  return std::min(static_cast<Transport>(*number), Transport::unknown);
}

class DevinfoParser {
 public:
  explicit DevinfoParser(DevinfoFacts& facts) : facts_(facts) {}

  void read(std::string_view line) {
    // Site wrappers often merge the two streams.
    if (line.starts_with("Failed to") || line.starts_with("libibverbs:") ||
        line.starts_with("No IB") || line.starts_with("0 HCAs")) {
      return keep_message(line, facts_);
    }
    const std::size_t colon = line.find(':');
    if (colon == std::string_view::npos) return;
    const std::string_view key = line.substr(0, colon);
    const std::string_view value = trim(line.substr(colon + 1));
    if (key == "hca_id") {
      begin_device(value);
    } else if (device_ != nullptr && key == "port") {
      begin_port(value);
    } else if (port_ != nullptr) {
      read_port(key, value);
    } else if (device_ != nullptr) {
      read_device(key, value);
    }
  }

  /// A crash can cut the output anywhere, so the last port is trusted only as far as it got.
  void distrust_last_port() {
    if (port_ == nullptr) return;
    port_->gid_table_read = false;
    if (!has_link_layer_) device_->ports.pop_back();
  }

 private:
  void begin_device(std::string_view name) {
    device_ = nullptr;
    port_ = nullptr;
    if (name.empty() || name.size() > 255 || facts_.devices.size() >= most_devices) return;
    facts_.devices.push_back({});
    device_ = &facts_.devices.back();
    device_->name = name;
  }

  void begin_port(std::string_view value) {
    port_ = nullptr;
    const auto number = leading_int(value);
    if (!number || ++ports_ > most_ports) return;
    device_->ports.push_back({});
    port_ = &device_->ports.back();
    port_->number = *number;
    // Tools from before RoCE print no link layer.
    if (device_->transport == Transport::infiniband) port_->link_layer = LinkLayer::infiniband;
    lanes_ = 0;
    has_link_layer_ = false;
  }

  void read_device(std::string_view key, std::string_view value) {
    if (key == "transport") {
      device_->transport = parse_transport(value);
    } else if (key == "fw_ver") {
      device_->firmware = excerpt(value);
    } else if (key == "vendor_id") {
      device_->vendor = leading_int(value).value_or(0);
    } else if (key == "vendor_part_id") {
      device_->part = leading_int(value).value_or(0);
    } else if (key == "board_id") {
      device_->board = excerpt(value);
    } else if (key == "phys_port_cnt") {
      device_->port_count = leading_int(value).value_or(0);
    }
  }

  void read_port(std::string_view key, std::string_view value) {
    PortFacts& port = *port_;
    if (key.starts_with("GID[")) {
      if (gids_ < most_gids && add_printed_gid(key.substr(4), value, port)) ++gids_;
    } else if (key == "state") {
      port.state = parse_port_state(value);
    } else if (key == "link_layer") {
      has_link_layer_ = true;
      // libibverbs documents "Unspecified" as InfiniBand on a kernel too old to say.
      if (value != "Unspecified") port.link_layer = parse_link_layer(value);
    } else if (key == "active_mtu") {
      port.mtu = leading_int(value);
    } else if (key == "gid_tbl_len") {
      port.gid_table_read = true;
      port.gid_table_size = leading_int(value).value_or(0);
    } else if (key == "sm_lid") {
      constexpr int permissive_lid = 0xffff;
      const int lid = leading_int(value).value_or(0);
      port.has_manager_lid = lid != 0 && lid != permissive_lid;
    } else if (key == "active_width") {
      lanes_ = leading_int(value).value_or(0);
    } else if (key == "active_speed") {
      const auto per_lane = leading_decimal(value);
      if (per_lane && lanes_ > 0 && lanes_ <= 64) port.rate_gbps = *per_lane * lanes_;
    }
  }

  DevinfoFacts& facts_;
  DeviceFacts* device_ = nullptr;
  PortFacts* port_ = nullptr;
  std::size_t ports_ = 0;
  std::size_t gids_ = 0;
  int lanes_ = 0;
  bool has_link_layer_ = false;
};

/// A failed GID query ends a device's output, and its message names the port but not the device.
void distrust_cut_tables(DevinfoFacts& facts) {
  for (DeviceFacts& device : facts.devices) {
    if (device.ports.empty()) continue;
    PortFacts& last = device.ports.back();
    const std::string failure = "Failed to query gid to port " + std::to_string(last.number) + ",";
    if (!facts.message_opening(failure).empty()) {
      last.gid_table_read = false;
    }
  }
}

/// Of several devices with one name, the first is kept.
void order_by_name(std::vector<DeviceFacts>& devices) {
  Strings names;
  for (const DeviceFacts& device : devices) add_once(names, device.name);
  sort_naturally(names);
  std::vector<DeviceFacts> ordered;
  for (const std::string& name : names) {
    const auto has_name = [&](const DeviceFacts& device) { return device.name == name; };
    ordered.push_back(std::move(*std::ranges::find_if(devices, has_name)));
  }
  devices.swap(ordered);
}

}  // namespace

Command devinfo_command(Host& host, const Tool& tool) {
  const auto& [path, library_dir] = tool;
  Strings env = loader_env(host, library_dir);
  env.emplace_back("IBV_SHOW_WARNINGS=1");
  const std::string key = "devinfo " + path + (library_dir.empty() ? "" : " on " + library_dir);
  return {key, {path, "-v"}, env, false, {}};
}

DevinfoFacts parse_devinfo(const Process& run) {
  DevinfoFacts facts;
  facts.ending = run.ending;
  facts.code = run.code;
  // A flood of blank lines is not silence: a device may follow the part that was kept.
  facts.printed = run.out.size() > 4096 || !trim(run.out).empty();
  for (std::string_view rest = run.err; !rest.empty();) keep_message(next_line(rest), facts);
  DevinfoParser parser(facts);
  std::string_view rest = run.out;
  if (rest.starts_with("\xef\xbb\xbf")) rest.remove_prefix(3);
  const bool crashed = run.ending == Ending::signalled;
  if (crashed) rest = rest.substr(0, rest.rfind('\n') + 1);
  while (!rest.empty()) parser.read(next_line(rest));
  if (crashed) parser.distrust_last_port();
  distrust_cut_tables(facts);

  order_by_name(facts.devices);
  return facts;
}

PortState parse_port_state(std::string_view text) {
  const int number = bracketed(text).value_or(leading_int(text).value_or(0));
  const auto state = static_cast<PortState>(number);
  return state <= PortState::active ? state : PortState::unknown;
}

LinkLayer parse_link_layer(std::string_view text) {
  const std::string name = lower(text);
  if (name == "infiniband" || name == "ib") return LinkLayer::infiniband;
  return name == "ethernet" ? LinkLayer::ethernet : LinkLayer::unknown;
}

}  // namespace ibdetect
