#include "snapshot/recorded_settings.h"

#include "detect/settings.h"

namespace ibdetect {

void record_settings(const Settings& settings, Recording& recording) {
  Settings in_force = settings;
  in_force.mode = settings.chosen_mode();
  in_force.timeout = settings.seconds();
  for (const Setting& setting : setting_table()) {
    if (setting.on_replay != Setting::OnReplay::given)
      recording.settings[setting.name] = setting.write(in_force);
  }
  recording.settings["mode_source"] = settings.mode_source;
}

Settings recorded_settings(const Settings& given, const Recording& recording) {
  const auto recorded = [&](const char* name) {
    const auto found = recording.settings.find(name);
    return found == recording.settings.end() ? std::string() : found->second;
  };
  const Settings question = checked_question(given);
  Settings settings;
  settings.stop_early = question.stop_early;
  settings.plan_variables = question.plan_variables;
  settings.habits = question.habits;
  for (const Setting& setting : setting_table()) {
    std::string text = setting.write(question);
    const bool takes_recorded =
        setting.on_replay == Setting::OnReplay::recorded ||
        (setting.on_replay == Setting::OnReplay::given_else_recorded && text.empty());
    if (takes_recorded) text = recorded(setting.name);
    if (!text.empty()) setting.read(settings, text, std::string("the recorded ") + setting.name);
  }
  settings.target.clear();
  settings.purpose = question.purpose;
  settings.takes_only_files = question.takes_only_files;
  settings.command = question.command;
  add_implied_checks(settings);
  settings.mode_source = question.mode ? question.mode_source : excerpt(recorded("mode_source"));
  return settings;
}

}  // namespace ibdetect
