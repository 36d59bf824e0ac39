#include "model/settings.h"

#include "ibdetect/detect.h"
#include "model/address.h"
#include "model/check.h"

namespace ibdetect {
namespace {

using Text = const std::string&;

[[noreturn]] void refuse(Text source, Text text, const char* problem) {
  throw Error(source + ": '" + text + "' is not " + problem);
}

// ---- From text to a value ----

std::string parse_text(Text text, Text /*source*/) { return text; }

Mode parse_mode(Text text, Text source) {
  if (lower(trim(text)) == "auto") return Mode::automatic;
  if (const auto on = parse_switch(text)) return *on ? Mode::on : Mode::off;
  refuse(source, text, "a mode; use auto, on or off");
}

double parse_positive(Text text, Text source) {
  const std::string number(trim(text));
  const auto value = leading_decimal("0" + number);
  const bool only_a_number = number.find_first_not_of("0123456789.") == std::string::npos &&
                             number.find('.') == number.rfind('.');
  if (!value || !only_a_number || *value <= 0) refuse(source, text, "a number above 0");
  return *value;
}

std::string parse_release(Text text, Text source) {
  std::string release(trim(text));
  if (lower(release).starts_with('v')) release.erase(0, 1);
  const bool is_dotted_number = release.find_first_not_of("0123456789.") == std::string::npos &&
                                join(split(release, "."), ".") == release;
  if (!leading_int(release) || !is_dotted_number)
    refuse(source, text, "an rdma-core release, such as 32 or 44.0");
  return release;
}

bool is_c_name(Text text) {
  const auto fits = [](char c) { return is_letter(c) || is_digit(c) || c == '_'; };
  return !text.empty() && !is_digit(text[0]) && std::ranges::all_of(text, fits);
}

std::string parse_name(Text text, Text source) {
  const Strings parts = split(text, ".");
  if (parts.empty() || join(parts, ".") != text || !std::ranges::all_of(parts, is_c_name))
    refuse(source, text, "a C name or a member, such as ibv_query_ece or ibv_port_attr.flags");
  return text;
}

Strings parse_symbols(Text text, Text source) {
  Strings names = split(text, ",; \t\r\n");
  for (const std::string& name : names) parse_name(name, source);
  return names;
}

Strings parse_path(Text text, Text /*source*/) { return {text}; }

int parse_count(Text text, Text source) {
  if (text.contains('.')) refuse(source, text, "a whole number");
  return static_cast<int>(parse_positive(text, source));
}

std::string parse_devices(Text text, Text source) {
  const Strings entries = split(text, ", \t\r\n");
  for (const std::string& entry : entries) {
    const std::string port(after(entry, ":"));
    const bool is_port = std::to_string(leading_int(port).value_or(0)) == port && port != "0";
    if (entry.contains(':') && (entry[0] == ':' || !is_port))
      refuse(source, entry, "NAME or NAME:PORT, with a port from 1");
  }
  return join(entries, ",");
}

std::string parse_cidr(Text text, Text source) {
  if (!parse_subnet(text)) refuse(source, text, "a subnet, such as 192.0.2.0/24 or 2001:db8::/64");
  return std::string(trim(text));
}

/// An empty variable in a launch script must not turn the meeting off in silence.
std::string parse_folder(Text text, Text source) {
  if (text.empty()) refuse(source, text, "a folder");
  return text;
}

std::uint64_t parse_size(Text text, Text source) {
  const std::string size = lower(trim(text));
  const std::size_t digits = std::min(size.find_first_not_of("0123456789."), size.size());
  const std::string unit(trim(size.substr(digits)));
  constexpr double step = 1024;
  constexpr double most_bytes = 1e18;
  double scale = 1;
  for (const std::string letter : {"", "k", "m", "g", "t"}) {
    const bool is_unit = unit == letter || unit == letter + "b" || unit == letter + "ib";
    const auto whole = leading_number(size.substr(0, digits));
    if (is_unit && whole && size.find('.') == size.rfind('.')) {
      const double fraction = leading_decimal("0." + std::string(after(size, "."))).value_or(0);
      const double bytes = (static_cast<double>(*whole) + fraction) * scale;
      if (bytes <= most_bytes) return static_cast<std::uint64_t>(bytes);
    }
    scale *= step;
  }
  refuse(source, text, "a size, such as 512M or 1G");
}

// ---- From a value to text ----

std::string as_text(Text text) { return text; }
std::string as_text(Check check) { return to_string(check); }
std::string as_text(Mode mode) { return to_string(mode); }
std::string as_text(std::uint64_t bytes) { return std::to_string(bytes); }
std::string as_text(int count) { return count == 0 ? "" : std::to_string(count); }

std::string as_text(double number) {
  constexpr double least = 0.001;
  constexpr double most = 1e9;
  if (number > 0) return format_decimal(std::clamp(number, least, most));
  return number == 0 ? "" : std::to_string(number);
}

template <class Value>
std::string as_text(const std::optional<Value>& value) {
  return value ? or_else(as_text(*value), "0") : "";
}

template <class Value>
std::string as_text(const std::vector<Value>& values) {
  std::string text;
  for (const Value& value : values) text += (text.empty() ? "" : ",") + as_text(value);
  return text;
}

// ---- The two functions of a row, for one field of Settings ----

template <auto field, auto parse>
void sets(Settings& settings, Text text, Text source) {
  settings.*field = parse(text, source);
}

template <auto field, auto parse>
void adds_to(Settings& settings, Text text, Text source) {
  for (const auto& item : parse(text, source)) (settings.*field).push_back(item);
}

template <auto field>
std::string shows(const Settings& settings) {
  return as_text(settings.*field);
}

void sets_mode(Settings& settings, Text text, Text source) {
  settings.mode = parse_mode(text, source);
  settings.mode_source = source;
}

}  // namespace

bool Settings::looks_at_ports() const {
  const auto is_asked = [&](Check check) {
    return info_of(check).looks_at_ports && asks_for(check);
  };
  return purpose != Purpose::configure || std::ranges::any_of(every_check, is_asked);
}

bool Settings::wants_no_adapter() const {
  bool is_asked = false;
  for (const Check check : every_check) {
    if (!asks_for(check)) continue;
    const CheckInfo& info = info_of(check);
    if (info.judge_machine != nullptr || info.role == CheckInfo::Role::if_requested) return false;
    is_asked = is_asked || info.wants_no_adapter;
  }
  return is_asked && !wants_transport;
}

std::vector<NameQuestion> parse_name_questions(const Strings& pairs, const std::string& source) {
  constexpr std::size_t most_names = 2000;
  if (pairs.size() > most_names) throw Error(source + " takes at most 2,000 names at a time");
  std::vector<NameQuestion> questions;
  std::map<std::string, std::string> names;
  for (const std::string& pair : pairs) {
    const std::string variable = pair.substr(0, pair.find('='));
    if (!is_c_name(variable) || !pair.contains('='))
      refuse(source, pair, "VARIABLE=NAME, as in HAVE_DMABUF=ibv_reg_dmabuf_mr");
    const std::string name = parse_name(std::string(after(pair, "=")), source);
    const auto [earlier, is_new] = names.emplace(variable, name);
    if (earlier->second != name)
      throw Error(source + ": " + variable + " is given for both " + earlier->second + " and " +
                  name);
    if (is_new) questions.push_back({variable, name});
  }
  return questions;
}

std::string CMakeVariables::first(std::string_view names) const {
  for (const std::string& name : split(names, " ")) {
    const auto found = values.find(name);
    if (found != values.end() && !found->second.empty() && !found->second.ends_with("-NOTFOUND"))
      return found->second;
  }
  return {};
}

std::initializer_list<Setting> setting_table() {
  using Given = Setting::Given;
  using OnReplay = Setting::OnReplay;
  using Concerns = Setting::Concerns;
  // clang-format off
  static const std::initializer_list<Setting> table = {
    {"require", "CHECKS", Given::as_flag, OnReplay::given, Concerns::anything,
     "Checks that must pass; they decide the exit status",
     adds_to<&Settings::require, parse_checks>, shows<&Settings::require>},
    {"with", "CHECKS", Given::as_flag, OnReplay::given, Concerns::anything,
     "Further checks to run",
     adds_to<&Settings::with, parse_checks>, shows<&Settings::with>},
    {"device", "LIST", Given::in_environment, OnReplay::given_else_recorded, Concerns::anything,
     "Select only from these devices or ports, such as mlx5_0,mlx5_1:1",
     sets<&Settings::device, parse_devices>, shows<&Settings::device>},
    {"subnet", "CIDR", Given::in_environment, OnReplay::given_else_recorded, Concerns::anything,
     "Select only an address in this subnet, such as 192.0.2.0/24",
     sets<&Settings::subnet, parse_cidr>, shows<&Settings::subnet>},
    {"min_memlock", "SIZE", Given::in_environment, OnReplay::given_else_recorded, Concerns::anything,
     "The least locked-memory limit that passes the port check (default 1G)",
     sets<&Settings::min_memlock, parse_size>, shows<&Settings::min_memlock>},
    {"peers", "DIR", Given::in_environment, OnReplay::given, Concerns::launches,
     "Agree on a network with the other ranks, through this shared folder",
     sets<&Settings::peers, parse_folder>, shows<&Settings::peers>},
    {"min_ports", "N", Given::as_flag, OnReplay::given, Concerns::anything,
     "Require this many usable ports",
     sets<&Settings::min_ports, parse_count>, shows<&Settings::min_ports>},
    {"min_rate", "GBPS", Given::as_flag, OnReplay::given, Concerns::anything,
     "Require ports of at least this rate",
     sets<&Settings::min_rate, parse_positive>, shows<&Settings::min_rate>},
    {"mode", "auto|on|off", Given::in_cmake, OnReplay::given_else_recorded, Concerns::builds,
     "When InfiniBand is enabled: auto needs the library and a device; on, only the library",
     sets_mode, shows<&Settings::mode>},
    {"verbs_root", "DIR", Given::in_cmake, OnReplay::recorded, Concerns::anything,
     "The only prefix to search for libibverbs",
     sets<&Settings::verbs_root, parse_text>, shows<&Settings::verbs_root>},
    {"verbs_min_version", "RELEASE", Given::in_cmake, OnReplay::recorded, Concerns::builds,
     "The oldest rdma-core release that will do",
     sets<&Settings::verbs_min_version, parse_release>, shows<&Settings::verbs_min_version>},
    {"verbs_symbols", "NAMES", Given::in_cmake, OnReplay::recorded, Concerns::builds,
     "Further names that libibverbs or a companion must provide",
     adds_to<&Settings::verbs_symbols, parse_symbols>, shows<&Settings::verbs_symbols>},
    {"devinfo", "FILE", Given::in_cmake, OnReplay::recorded, Concerns::anything,
     "The ibv_devinfo to run",
     sets<&Settings::devinfo, parse_text>, shows<&Settings::devinfo>},
    {"timeout", "SECONDS", Given::in_cmake, OnReplay::recorded, Concerns::anything,
     "The deadline for each tool that is run (default 20)",
     sets<&Settings::timeout, parse_positive>, shows<&Settings::timeout>},
    {"compiler", "COMMAND", Given::in_cmake, OnReplay::recorded, Concerns::builds,
     "The compiler for the link test (default CC, CXX, then cc)",
     sets<&Settings::compiler, parse_text>, shows<&Settings::compiler>},
    {"sysroot", "DIR", Given::in_cmake, OnReplay::recorded, Concerns::builds,
     "The root of the files that the linker sees",
     sets<&Settings::sysroot, parse_text>, shows<&Settings::sysroot>},
    {"target", "SNAPSHOT", Given::in_cmake, OnReplay::given, Concerns::builds,
     "Take devices and GPUs from these snapshots or folders",
     adds_to<&Settings::target, parse_path>, shows<&Settings::target>},
    {"replay", "SNAPSHOT", Given::as_flag, OnReplay::given, Concerns::builds,
     "Report on a snapshot, in place of this machine",
     sets<&Settings::replay, parse_text>, shows<&Settings::replay>},
  };
  // clang-format on
  return table;
}

}  // namespace ibdetect
