#include "detect/settings.h"

#include "host/live_host.h"
#include "ibdetect/detect.h"
#include "model/check.h"

namespace ibdetect {
namespace {

constexpr double longest_timeout = 86400;

/// The checks that other settings call for are added to those that are required.
Settings with_implied_checks(Settings settings) {
  for (const Check check : every_check) {
    if (const auto is_implied = info_of(check).is_implied;
        is_implied != nullptr && is_implied(settings))
      settings.require.push_back(check);
  }
  return settings;
}

/// Whether the answer says that a job may start here, which no other machine's evidence can.
bool guards_job(const Settings& settings) {
  if (settings.purpose == Purpose::configure || settings.build.is_cmake) return false;
  return std::ranges::any_of(with_implied_checks(settings).require,
                             [](Check check) { return info_of(check).guards_jobs; });
}

bool is_read_from_environment(const Setting& setting, const Settings& settings) {
  const Purpose purpose = settings.purpose;
  if (setting.concerns == Setting::Concerns::builds && purpose == Purpose::run) return false;
  if (setting.concerns == Setting::Concerns::launches && purpose < Purpose::check) return false;
  if (setting.name == std::string_view("target") && guards_job(settings)) return false;
  // These narrow the choice of a port, and a mistake in one must not stop a mere build.
  if (setting.given == Setting::Given::in_environment) return settings.looks_at_ports();
  return setting.given != Setting::Given::as_flag;
}

/// Without a mode of our own, the user's switch for Gloo or for PyTorch is the mode.
void inherit_mode(Host& host, Settings& settings) {
  const auto take = [&](bool on, const char* source) {
    settings.mode = on ? Mode::on : Mode::off;
    settings.mode_source = source;
  };
  if (const auto& on = settings.build.use_ibverbs) return take(*on, "USE_IBVERBS");
  const std::string pytorch = host.env("USE_GLOO_IBVERBS");
  if (trim(pytorch).empty()) return;
  const auto on = parse_switch(pytorch);
  if (!on)
    throw Error("USE_GLOO_IBVERBS: '" + pytorch + "' is not 1/0, ON/OFF, yes/no or true/false");
  take(*on, "USE_GLOO_IBVERBS");
}

/// Gloo's and PyTorch's switches do not count then, because the caller may use neither.
bool is_about_software(const Settings& settings) {
  return settings.build.link_only || settings.wants_no_adapter();
}

void ask_only_for_the_link(Settings& settings) {
  if (!settings.wants_no_adapter() && !settings.asks_for(Check::build))
    settings.require.push_back(Check::build);
  settings.build.link_only = true;
  if (settings.chosen_mode() != Mode::automatic) return;
  settings.mode = Mode::on;
  settings.mode_source.clear();
}

/// Each entry may be a list, unless it names a file as it stands.
Strings split_targets(Host& host, const Strings& entries) {
  Strings targets;
  for (const std::string& entry : entries) {
    targets.append_range(host.exists(entry) ? Strings{entry} : split(entry, ",;"));
  }
  return targets;
}

void make_paths_absolute(Host& host, Settings& settings) {
  settings.verbs_root = host.absolute(settings.verbs_root);
  if (settings.devinfo.contains('/')) settings.devinfo = host.absolute(settings.devinfo);
  if (settings.sysroot.empty()) return;
  const std::string sysroot = host.absolute(settings.sysroot);
  if (!host.is_dir(sysroot))
    throw Error("the sysroot " + sysroot +
                " is not a folder (--sysroot, IBDETECT_SYSROOT or CMAKE_SYSROOT)");
  settings.sysroot = host.real_path(sysroot);
}

}  // namespace

Settings checked_question(const Settings& given) {
  Settings scratch;
  for (const Setting& setting : setting_table()) {
    const std::string text = setting.write(given);
    if (!text.empty()) setting.read(scratch, text, setting.flag());
  }
  Settings settings = given;
  settings.mode_source = or_else(given.mode_source, scratch.mode_source);
  return settings;
}

void add_implied_checks(Settings& settings) {
  const bool has_peers = !settings.peers.empty();
  if (has_peers && !(settings.replay.empty() && settings.target.empty()))
    throw Error("--peers tests this machine, so it cannot be used with --replay or --target");
  if (settings.starts_jobs() && guards_job(settings) && !settings.target.empty())
    throw Error("this env guards a job on this machine, so it cannot be used with --target");
  settings = with_implied_checks(std::move(settings));
  if (is_about_software(settings)) ask_only_for_the_link(settings);
}

Settings resolve_settings(const Settings& given) {
  LiveHost host(0, nullptr);
  Settings settings = checked_question(given);
  for (const Setting& setting : setting_table()) {
    if (!is_read_from_environment(setting, settings) || !setting.write(settings).empty()) continue;
    const std::string text = host.env(setting.variable());
    if (!trim(text).empty()) setting.read(settings, text, setting.variable());
  }
  if (!settings.mode && !is_about_software(with_implied_checks(settings)))
    inherit_mode(host, settings);
  settings.timeout = std::min(settings.seconds(), longest_timeout);
  settings.target = split_targets(host, settings.target);
  make_paths_absolute(host, settings);
  add_implied_checks(settings);
  for (const Check check : every_check) {
    if (info_of(check).validate != nullptr) info_of(check).validate(settings);
  }
  return settings;
}

}  // namespace ibdetect
