#include "detect/settings.h"

#include "host/live_host.h"
#include "ibdetect/detect.h"
#include "support/names.h"

namespace ibdetect {
namespace {

constexpr double longest_timeout = 86400;

struct TextSetting {
  const char* name;
  std::string Options::*field;
};
constexpr std::array<TextSetting, 4> text_settings = {{{"verbs_root", &Options::verbs_root},
                                                       {"devinfo", &Options::devinfo},
                                                       {"compiler", &Options::compiler},
                                                       {"sysroot", &Options::sysroot}}};

Settings checked_question(const Options& options) {
  Settings settings;
  static_cast<Options&>(settings) = options;
  if (options.timeout && !(*options.timeout > 0)) throw Error("the timeout must be above 0");
  if (options.min_ports < 0 || !(options.min_rate >= 0))
    throw Error("a minimum cannot be negative");
  if (options.min_ports > 0 || options.min_rate > 0) settings.require.push_back(Check::port);
  if (contains(options.device, ":")) {
    const std::string port = options.device.substr(options.device.rfind(':') + 1);
    if (options.device[0] == ':' || std::to_string(leading_int(port).value_or(0)) != port ||
        port == "0") {
      throw Error("--device: '" + options.device +
                  "' is not NAME or NAME:PORT, with a port from 1");
    }
  }
  if (options.mode) settings.mode_source = options.build.is_cmake ? "IBDETECT_MODE" : "--mode";
  return settings;
}

void inherit_mode(Host& host, Settings& settings) {
  const auto take = [&](Mode mode, const char* source) {
    settings.mode = mode;
    settings.mode_source = source;
  };
  const std::string own = host.env("IBDETECT_MODE");
  if (!trim(own).empty()) return take(parse_mode(own, "IBDETECT_MODE"), "IBDETECT_MODE");
  if (const auto& on = settings.build.use_ibverbs)
    return take(*on ? Mode::on : Mode::off, "USE_IBVERBS");
  const std::string pytorch = host.env("USE_GLOO_IBVERBS");
  if (trim(pytorch).empty()) return;
  const auto on = parse_switch(pytorch);
  if (!on)
    throw Error("USE_GLOO_IBVERBS: '" + pytorch + "' is not 1/0, ON/OFF, yes/no or true/false");
  take(*on ? Mode::on : Mode::off, "USE_GLOO_IBVERBS");
}

/// Each entry may be a list, unless it names a file as it stands.
Strings split_targets(Host& host, const Strings& entries) {
  Strings targets;
  for (const std::string& entry : entries) {
    append(targets, host.exists(entry) ? Strings{entry} : split(entry, ",;"));
  }
  return targets;
}

}  // namespace

Settings resolve_settings(const Options& options) {
  LiveHost host(0, nullptr);
  Settings settings = checked_question(options);
  if (!settings.mode) inherit_mode(host, settings);
  if (settings.build.link_only) {
    settings.require = {Check::build};
    settings.stop_early = true;
    if (settings.chosen_mode() == Mode::automatic) {
      settings.mode = Mode::on;
      settings.mode_source = "the link component";
    }
  }
  for (const auto& [name, field] : text_settings) {
    settings.*field = or_else(settings.*field, host.env("IBDETECT_" + upper(name)));
  }
  const std::string timeout = host.env("IBDETECT_TIMEOUT");
  if (!settings.timeout && !timeout.empty())
    settings.timeout = parse_positive(timeout, "IBDETECT_TIMEOUT");
  settings.timeout = std::min(settings.seconds(), longest_timeout);
  if (settings.target.empty()) settings.target = {host.env("IBDETECT_TARGET")};
  settings.target = split_targets(host, settings.target);

  settings.verbs_root = host.absolute(settings.verbs_root);
  settings.sysroot = host.absolute(settings.sysroot);
  if (contains(settings.devinfo, "/")) settings.devinfo = host.absolute(settings.devinfo);
  if (!settings.sysroot.empty() && !host.is_dir(settings.sysroot)) {
    throw Error("the sysroot " + settings.sysroot + " is not a folder");
  }
  if (!settings.sysroot.empty()) settings.sysroot = host.real_path(settings.sysroot);
  return settings;
}

void record_settings(const Settings& settings, Recording& recording) {
  for (const auto& [name, field] : text_settings) recording.settings[name] = settings.*field;
  recording.settings["timeout"] = format_decimal(std::max(settings.seconds(), 0.001));
  recording.settings["mode"] = to_string(settings.chosen_mode());
  recording.settings["mode_source"] = settings.mode_source;
}

Settings recorded_settings(const Options& options, const Recording& recording) {
  const auto recorded = [&](const char* name, const char* otherwise) {
    const auto found = recording.settings.find(name);
    return found == recording.settings.end() ? std::string(otherwise) : found->second;
  };
  Settings settings = checked_question(options);
  settings.build = {};
  settings.target.clear();
  settings.traffic_program.clear();
  for (const auto& [name, field] : text_settings) settings.*field = recorded(name, "");
  settings.timeout = parse_positive(recorded("timeout", "20"), "the recorded timeout");
  if (!settings.mode) {
    settings.mode = parse_mode(recorded("mode", "auto"), "the recorded mode");
    settings.mode_source = excerpt(recorded("mode_source", ""));
  }
  return settings;
}

}  // namespace ibdetect
