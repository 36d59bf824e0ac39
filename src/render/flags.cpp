#include <set>

#include "plan/projects.h"
#include "render/render.h"
#include "support/path.h"

namespace ibdetect {
namespace {

using Values = std::map<std::string, std::string>;
using Features = std::set<std::string>;
using Kind = Switch::Kind;

/// One switch is one line, and CMake would split a path at a semicolon.
bool can_be_carried(const std::string& path) {
  return path.find_first_of({";\n\r\0", 4}) == std::string::npos;
}

void add_verbs_values(const Report& report, const Verbs& verbs, const UserSetting& user,
                      Values& values) {
  const std::string dir = parent_of(verbs.library);
  values["verbs.include_dir"] = verbs.include_dir;
  values["verbs.library"] = verbs.library;
  // A search path moves every other search too, so it is given only where CMake could stray.
  const auto is_rival = [&](const SearchStep& step) {
    return step.source == "given root" ||
           (contains(name_of(step.path), "libibverbs") && step.path != verbs.library);
  };
  const bool rivals = std::any_of(report.search.begin(), report.search.end(), is_rival);
  if (rivals || !is_system_library(verbs.library) || verbs.include_dir != "/usr/include") {
    values["verbs.uncommon_include_dir"] = verbs.include_dir;
    values["verbs.uncommon_library_dir"] = dir;
  }
  if (rivals && !user("CMAKE_PREFIX_PATH").empty())
    values["verbs.dirs_to_beat_prefixes"] = dir + ";" + verbs.include_dir;
  // Newer PyTorch puts Python's prefix before every CMAKE_* path; only this variable comes earlier.
  const std::string conda = user("CONDA_PREFIX");
  if (!conda.empty() && !is_within(dir, conda))
    values["verbs.dirs_to_beat_conda"] = dir + ":" + verbs.include_dir;
}

void add_architecture_values(const std::string& name, const Strings& architectures,
                             Values& values) {
  Strings plain;
  Strings dotted;
  for (const std::string& architecture : architectures) {
    std::string bare =
        name == "cuda" ? architecture.substr(0, architecture.find('-')) : architecture;
    add_once(plain, bare);
    const std::size_t last_digit = bare.find_last_of("0123456789");
    if (last_digit != std::string::npos) add_once(dotted, bare.insert(last_digit, "."));
  }
  values[name + ".architectures"] = join(architectures, ";");
  values[name + ".plain_architectures"] = join(plain, ";");
  values[name + ".comma_architectures"] = join(plain, ",");
  values[name + ".dotted_architectures"] = join(dotted, ";");
}

/// Adds the backend's facts, and its whole parts to `present`.
void add_backend_values(const std::string& name, const Backend& backend, Values& values,
                        Features& present) {
  values[name + ".root"] = backend.root;
  values[name + ".compiler"] = backend.compiler;
  if (!backend.compiler.empty()) present.insert(name + "." + name_of(backend.compiler));
  add_architecture_values(name, backend.architectures, values);
  Strings include_dirs;
  Strings library_dirs;
  for (const auto& [part_name, part] : backend.parts) {
    if (part.include_dir.empty() || part.library.empty() ||
        !can_be_carried(part.include_dir + part.library))
      continue;
    const std::string key = name + "." + part_name;
    present.insert(key);
    values[key + ".include_dir"] = part.include_dir;
    values[key + ".library"] = part.library;
    values[key + ".library_dir"] = parent_of(part.library);
    values[key + ".prefix"] = prefix_of(parent_of(part.library));
    add_once(include_dirs, part.include_dir);
    add_once(library_dirs, parent_of(part.library));
  }
  values[name + ".include_dirs"] = join(include_dirs, ":");
  values[name + ".library_dirs"] = join(library_dirs, ":");
}

/// Why the project cannot be made to use the files that we proved; empty if it can.
std::string verbs_obstacle(const Project& project, const Verbs& verbs) {
  if (!can_be_carried(verbs.library + verbs.include_dir))
    return "their paths hold a semicolon or a line break";
  if (project.finds_verbs_itself && name_of(verbs.library) != "libibverbs.so") {
    return "its search finds only a file named libibverbs.so; link that name to " + verbs.library;
  }
  return {};
}

class FlagWriter {
 public:
  FlagWriter(const Project& project, const UserSetting& user) : project_(project), user_(user) {}

  Script write(const Report& report) {
    read_verbs(report);
    for (const Check check : project_.backends) read_backend(check, report);
    apply_users_choices();
    remark_on_missing_parts();
    remark_on_warnings(report);
    for (const Switch& entry : project_.switches) write_switch(entry);
    return std::move(script_);
  }

 private:
  void remark(const std::string& text) { script_.remarks.push_back(printable(text)); }

  void read_verbs(const Report& report) {
    const auto is_ib = [](const Switch& entry) { return entry.feature == std::string("ib"); };
    if (std::none_of(project_.switches.begin(), project_.switches.end(), is_ib)) return;
    if (!report.enabled || !report.verbs) {
      // Where it is undecided or an error, the caller says so at length.
      const bool plain_no = report.mode == Mode::automatic && !report.undecided;
      if (plain_no) remark(headline(report) + ": " + report.reason);
      return;
    }
    const std::string obstacle = verbs_obstacle(project_, *report.verbs);
    script_.honours_mode = obstacle.empty();
    if (!obstacle.empty()) {
      return remark(std::string("InfiniBand is off, because ") + project_.name +
                    " cannot be given the files that link: " + obstacle);
    }
    on_.insert("ib");
    add_verbs_values(report, *report.verbs, user_, values_);
  }

  void read_backend(Check check, const Report& report) {
    const std::string name = to_string(check);
    const Backend& backend = report.backends.at(check);
    if (!backend.found) return;
    if (!can_be_carried(backend.root))
      return remark(name + " is off: its path holds a semicolon or a line break");
    add_backend_values(name, backend, values_, on_);
    if (name == "cuda" && backend.compiler.empty())
      return remark("cuda is off: " + backend.root + " has no working nvcc");
    for (const Finding& finding : report.findings) {
      if (finding.check == check && finding.code == "gpu-driver-missing")
        return remark(name + " is off: " + finding.message);
    }
    on_.insert(name);
  }

  /// InfiniBand is not among them: the mode is the user's setting for that.
  void apply_users_choices() {
    Features forced;
    for (const Switch& entry : project_.switches) {
      const std::string setting = user_(entry.name);
      if (setting.empty() || entry.feature == std::string("ib")) continue;
      std::optional<bool> wish = entry.kind == Kind::toggle ? parse_switch(setting) : std::nullopt;
      if (entry.kind == Kind::choice)
        wish = setting == entry.value || ends_with(setting, std::string("_") + entry.feature);
      if (wish == true) forced.insert(entry.feature);
      if (wish == false) on_.erase(entry.feature);
    }
    on_.insert(forced.begin(), forced.end());
    if (forced.count("rocm") != 0 && forced.count("cuda") == 0) on_.erase("cuda");
    if (on_.count("cuda") != 0 && on_.erase("rocm") != 0 && forced.count("rocm") != 0) {
      remark("rocm is off: you turned on both CUDA and ROCm, and a build takes one");
    }
  }

  [[nodiscard]] bool is_on(const std::string& feature) const {
    if (feature == "gpu") return on_.count("cuda") + on_.count("rocm") != 0;
    return on_.count(feature) != 0 && on_.count(feature.substr(0, feature.find('.'))) != 0;
  }

  void remark_on_missing_parts() {
    for (const std::string& need : split(project_.cannot_do_without, " ")) {
      const std::string part(after(need, "."));
      if (is_on(need) || (!part.empty() && !is_on(need.substr(0, need.find('.'))))) continue;
      const std::string missing = !part.empty()   ? part
                                  : need == "gpu" ? "CUDA or ROCm"
                                                  : "the Poplar SDK";
      remark(std::string(project_.name) + " will not build without " + missing +
             ", which was not found");
    }
  }

  /// Those that bear on this build: about a backend that is on or broken, or about a target.
  void remark_on_warnings(const Report& report) {
    for (const Finding& finding : report.findings) {
      const bool bears = is_on(to_string(finding.check)) || finding.code == "toolkit-broken" ||
                         starts_with(finding.code, "target-library") ||
                         finding.code == "target-architecture";
      if (bears && finding.severity != Severity::info)
        remark(finding.message + ". Fix: " + finding.fix);
    }
  }

  void write_switch(const Switch& entry) {
    const bool on = is_on(entry.feature);
    std::string value = entry.value;
    if (starts_with(value, "{")) value = values_[value.substr(1, value.size() - 2)];
    const std::string users = user_(entry.name);
    if (entry.kind == Kind::toggle) {
      value = project_.reads_environment ? (on ? "1" : "0") : (on ? "ON" : "OFF");
    } else if (entry.kind == Kind::when_off ? on : !on || value.empty()) {
      return;
    } else if (entry.kind == Kind::path_list) {
      const char* separator = starts_with(entry.name, "CMAKE_") ? ";" : ":";
      Strings entries = split(value, separator);
      for (const std::string& dir : split(users, ":;")) add_once(entries, dir);
      value = join(entries, separator);
    } else if (!users.empty() && !starts_with(entry.name, "IBVERBS_")) {
      value = users;
    }
    if (contains(value, "\n"))
      return remark(std::string(entry.name) + " is left out: its value has a line break");
    script_.text +=
        (project_.reads_environment ? "" : "-D") + std::string(entry.name) + "=" + value + "\n";
  }

  const Project& project_;
  const UserSetting& user_;
  Values values_;
  Features on_;
  Script script_;
};

}  // namespace

Script render_flags(const std::string& project, const Report& report, const UserSetting& user) {
  return FlagWriter(find_project(project), user).write(report);
}

}  // namespace ibdetect
