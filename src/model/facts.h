#pragma once

#include <any>
#include <map>
#include <string>
#include <vector>

#include "ibdetect/report.h"
#include "model/job_variables.h"
#include "model/settings.h"
#include "toolchain/compiler.h"

// What the probes saw, as plain data.
namespace ibdetect {

/// Holds at most one value of each type, so that a check declares its facts in its own file.
class FactSheet {
 public:
  /// A default value stands for what no probe wrote down.
  template <class Value>
  [[nodiscard]] const Value& get() const {
    static const Value nothing{};
    const auto found = values_.find(&key<Value>);
    return found == values_.end() ? nothing : *std::any_cast<Value>(&found->second);
  }
  /// The first call makes the value from `arguments`.
  template <class Value>
  Value& edit(auto&... arguments) {
    std::any& value = values_[&key<Value>];
    return value.has_value() ? *std::any_cast<Value>(&value) : value.emplace<Value>(arguments...);
  }

 private:
  template <class Value>
  static constexpr char key = 0;  // only its address matters

  std::map<const char*, std::any> values_;
};

/// Where we are running, which decides the wording of each fix.
struct Platform {
  enum class Family { other, debian, redhat, suse };
  enum class Launcher { shell, docker, kubernetes, slurm, systemd };
  Family family = Family::other;
  Launcher launcher = Launcher::shell;
  bool conda = false;
  bool root = false;
};

/// The facts about one machine where the job may run.
struct Machine : FactSheet {
  std::string label;  ///< a target's file name; empty for this machine
  std::string arch;
  // The settings that it was examined under, which for a target are its own.
  std::string given_devinfo;
  double timeout = 0;

  Platform platform;
  UserSettings environment;  ///< its values of job_variables()

  [[nodiscard]] std::string title() const { return or_else(label, "this machine"); }
};

/// The facts about the software that a build would use, and the machines.
struct Facts : FactSheet {
  std::vector<Check> examined;  ///< the checks that can be judged
  UserSettings user;
  Platform platform;
  Compiler compiler;
  /// This machine, or the targets. Empty in a cross build with no target.
  std::vector<Machine> machines;
};

}  // namespace ibdetect
