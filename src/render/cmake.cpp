#include "render/render.h"

namespace ibdetect {
namespace {

class CMakeScript {
 public:
  void set(const std::string& name, const std::string& value) {
    std::string fence = "=";
    while ((value + "]").contains("]" + fence + "]")) fence += "=";
    // CMake drops the line break that follows an opening bracket, and only that one.
    text_ += "set(" + name + " [" + fence + "[\n" + value + "]" + fence + "])\n";
  }
  void set_list(const std::string& name, const Strings& items) { set(name, join(items, ";")); }
  void set_truth(const std::string& name, bool value) { set(name, value ? "TRUE" : "FALSE"); }

  void set_prose(const std::string& name, Strings lines, const char* separator = "\n") {
    for (std::string& line : lines) line = with_cmake_switches(printable(line));
    set(name, join(lines, separator));
  }

  /// Sets `group` to the names, and <group>.<name> to each value.
  void set_group(const std::string& group, const PackagePlan::Assignments& assignments) {
    Strings names;
    for (const auto& [name, value] : assignments) {
      names.push_back(name);
      set(group + "." + name, value);
    }
    set_list(group, names);
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
};

}  // namespace

std::string render_cmake(const Report& report, const PackagePlan& plan) {
  CMakeScript script;
  script.set_group("results", plan.results);
  script.set_group("steering", plan.steering);
  script.set_group("remembered", plan.remembered);
  for (const auto& [name, value] : plan.target_properties) script.set(name, value);
  script.set_list("targets", plan.targets);
  script.set_list("macros", plan.macros);
  script.set("config_libraries", plan.config_libraries);
  script.set("private_verbs_dir", plan.private_verbs_dir);
  script.set("run_path", plan.run_path);
  script.set_list("snapshots", plan.snapshots);
  script.set_list("memory", plan.memory);

  Strings status = plan.status;
  if (plan.is_about_transport) status.at(0).insert(0, headline(report) + ": ");
  script.set_truth("is_about_transport", plan.is_about_transport);
  script.set_prose("status", status, "; ");
  const auto with_trouble = [&](Strings lines, PackagePlan::Trouble trouble) {
    if (plan.trouble == trouble) lines.append_range(explain_trouble(report));
    return lines;
  };
  script.set_prose("warning", with_trouble(plan.warnings, PackagePlan::Trouble::warns));
  script.set_prose("unmet", with_trouble(plan.unmet, PackagePlan::Trouble::not_found));
  script.set_prose("fatal", with_trouble({}, PackagePlan::Trouble::stops));

  script.set_group("names", plan.names);
  script.set_prose("names_status", {plan.names_status});
  script.set("chosen", plan.chosen);

  script.set_group("gloo", plan.gloo_switches);
  script.set_list("gloo_macros", plan.gloo_macros);
  script.set_prose("gloo_remarks", plan.gloo_remarks, "; ");
  script.set_truth("gloo_stops", plan.gloo_stops);
  return script.text();
}

}  // namespace ibdetect
