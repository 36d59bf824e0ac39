#include "checks/device/gids.h"

#include "checks/device/kernel.h"
#include "checks/device/routes.h"

namespace ibdetect {
namespace {

RoceVersion gid_version(std::string_view text) {
  if (text.contains("v2")) return RoceVersion::v2;
  return text.contains("v1") ? RoceVersion::v1 : RoceVersion::unknown;
}

std::optional<Gid> parse_gid(int index, std::string_view address) {
  if (index >= most_gids_on_a_port) return std::nullopt;
  const auto parsed = parse_address(address);
  constexpr int prefix_bits = 64;
  if (!parsed || subnet_of(*parsed, prefix_bits).base == *parsed) return std::nullopt;
  return Gid{index, *parsed, RoceVersion::unknown};
}

void read_gid_table(Host& host, const std::string& dir, PortFacts& facts) {
  const Strings entries = host.list(dir + "/gids");
  bool readable = !entries.empty();
  for (const std::string& entry : entries) {
    const Answer address = host.ask(Query::text, dir + "/gids/" + entry);
    readable = readable && (address.ok() || address.outcome == Outcome::absent);
    const auto gid = parse_gid(leading_int(entry).value_or(0), address.text);
    if (gid) facts.gids.push_back(*gid);
    if (gid && facts.link_layer == LinkLayer::infiniband) break;
  }
  facts.gid_table_read = readable;
}

void read_gid_versions(Host& host, const std::string& dir, std::vector<Gid>& gids) {
  const std::string types = dir + "/gid_attrs/types/";
  std::vector<Gid> kept;
  for (Gid& gid : gids) {
    if (gid.version == RoceVersion::unknown) {
      const std::string path = types + std::to_string(gid.index);
      const Answer type = host.ask(Query::text, path);
      // The file is there but has no value when the GID belongs to another network namespace.
      if (type.outcome == Outcome::absent && host.exists(path)) continue;
      gid.version = gid_version(type.text);
    }
    kept.push_back(gid);
  }
  gids.swap(kept);
}

std::string interface_of_port(Host& host, const std::string& device, const std::string& dir) {
  std::string name = host.value(dir + "/gid_attrs/ndevs/0");
  if (name.empty()) name = host.value(device_dir(device) + "/parent");
  if (!name.empty()) return name;
  const Strings interfaces = host.list(device_dir(device) + "/device/net");
  return interfaces.size() == 1 ? interfaces[0] : "";
}

/// The interfaces and addresses of this process's network namespace. They are read from /proc,
/// because /sys/class/net shows the namespace of whoever mounted it.
class OwnNetwork {
 public:
  explicit OwnNetwork(Host& host) : host_(host) {}

  /// False where /proc is hidden, and for a snapshot that did not record it.
  bool is_visible() { return host_.exists(settings_of("lo")); }

  bool lacks_interface(const std::string& name) {
    return !name.empty() && host_.ask(Query::kind, settings_of(name)).outcome == Outcome::absent &&
           is_visible();
  }

  bool lacks_address(const Address& address) {
    auto& own = is_ipv4(address) ? ipv4_ : ipv6_;
    if (!own) own = is_ipv4(address) ? own_ipv4_addresses(host_) : own_ipv6_addresses(host_);
    return own->is_complete && !std::ranges::contains(own->addresses, address);
  }

 private:
  static std::string settings_of(const std::string& name) {
    return "/proc/sys/net/ipv4/conf/" + name;
  }

  Host& host_;
  std::optional<OwnAddresses> ipv4_;
  std::optional<OwnAddresses> ipv6_;
};

bool is_tunnel(Host& host, const std::string& interface) {
  return !host.lines("/sys/class/net/" + interface + "/uevent", {"DEVTYPE=vxlan"}).empty();
}

/// The kernel gives a port a GID for each address of each interface on top of it, in whichever
/// namespace that is. A name alone does not show whose it is: every pod may call its own `net1`.
void keep_own_gids(Host& host, OwnNetwork& network, const std::string& dir, PortFacts& facts) {
  if (facts.gids.empty() || !network.is_visible()) return;
  std::vector<std::pair<Gid, std::string>> candidates;
  Strings names_of_ours;
  Strings names_of_others;
  for (const Gid& gid : facts.gids) {
    const std::string name = host.value(dir + "/gid_attrs/ndevs/" + std::to_string(gid.index));
    if (network.lacks_interface(name)) continue;
    // A port has a link-local GID whether or not its interface has that address.
    if (!name.empty() && !is_link_local(gid.address)) {
      const bool is_ours = !network.lacks_address(gid.address);
      (is_ours ? names_of_ours : names_of_others).push_back(name);
      if (!is_ours) continue;
    }
    candidates.emplace_back(gid, name);
  }
  facts.gids.clear();
  for (auto& [gid, name] : candidates) {
    if (std::ranges::contains(names_of_others, name) && !std::ranges::contains(names_of_ours, name))
      continue;
    gid.is_on_tunnel = !name.empty() && !is_link_local(gid.address) && is_tunnel(host, name);
    if (facts.gids.empty()) facts.interface = name;
    facts.gids.push_back(gid);
  }
  facts.is_foreign = facts.gids.empty();
}

void add_addresses(Host& host, OwnNetwork& network, const std::string& device, PortFacts& facts) {
  const std::string dir = port_dir(device, facts.number);
  const bool roce = facts.link_layer == LinkLayer::ethernet;
  if (facts.state == PortState::active) {
    if (!roce) facts.partition = leading_int(host.value(dir + "/pkeys/0"));
    if (!facts.gid_table_read && facts.gids.empty()) read_gid_table(host, dir, facts);
    if (roce) read_gid_versions(host, dir, facts.gids);
    if (roce) keep_own_gids(host, network, dir, facts);
  }
  // Only a port that needs attention needs its interface named; two GIDs are the link-local pair.
  if (!roce || (facts.state == PortState::active && facts.gids.size() > 2)) return;
  if (facts.interface.empty()) {
    facts.interface = interface_of_port(host, device, dir);
    if (facts.gids.empty() && network.lacks_interface(facts.interface)) facts.is_foreign = true;
  }
  facts.ipv6_off =
      !facts.interface.empty() && !facts.gids.empty() &&
      host.value("/proc/sys/net/ipv6/conf/" + facts.interface + "/disable_ipv6") == "1";
}

}  // namespace

bool add_printed_gid(std::string_view index_text, std::string_view value, PortFacts& port) {
  const auto index = leading_int(index_text);
  auto gid = index ? parse_gid(*index, value.substr(0, value.find(','))) : std::nullopt;
  if (!gid || port.gids.size() == std::size_t{most_gids_on_a_port}) return false;
  gid->version = gid_version(after(value, ","));
  port.gids.push_back(*gid);
  return true;
}

void add_addresses_from_sysfs(Host& host, DevinfoFacts& devinfo) {
  OwnNetwork network(host);
  for (DeviceFacts& device : devinfo.devices) {
    for (PortFacts& port : device.ports) add_addresses(host, network, device.name, port);
  }
}

}  // namespace ibdetect
