#pragma once

#include <initializer_list>
#include <map>
#include <string>

#include "ibdetect/options.h"
#include "support/text.h"

namespace ibdetect {

/// Who asks. The last three commands meet peers, and only `env` and `run` start a job.
enum class Purpose { other, configure, check, env, run };

/// The user's own values of some variables of the CMake build that asks.
struct CMakeVariables {
  std::map<std::string, std::string> values;

  /// The first value that one of the space-separated names has, or an empty string.
  [[nodiscard]] std::string first(std::string_view names) const;
  [[nodiscard]] Strings list(const char* name) const { return split(first(name), ";"); }
};

/// How the project that asks builds its GPU code, where that changes a trial.
struct GpuHabits {
  bool needs_cuda_cxx20 = false;
  bool drops_cuda_flags = false;  ///< on x86-64, it overwrites those of the user
  bool calls_hipcc = false;
  bool loads_rocm_libraries = false;  ///< as CMake packages, and under ROCM_PATH
};

/// Options with the environment's settings filled in and every path absolute.
struct Settings : Options {
  Purpose purpose = Purpose::other;
  Strings command;          ///< the job that `run` will start
  std::string mode_source;  ///< the setting that gave the mode; empty for the default
  std::string peers;        ///< the folder in which the ranks of a launch meet
  Strings plan_variables;   ///< the user's variables that a plan will need; see Facts::user
  GpuHabits habits;
  CMakeVariables cmake;
  bool takes_only_files = false;  ///< the project that asks cannot be given link options
  Strings optional_names;         ///< to look up in the libibverbs that is chosen
  bool wants_transport = false;   ///< the verdict on the transport is asked for, whatever else is

  [[nodiscard]] Mode chosen_mode() const { return mode.value_or(Mode::automatic); }
  /// Whether InfiniBand must be enabled. `link` works in mode `on` without anyone having said so.
  [[nodiscard]] bool insists() const {
    return chosen_mode() == Mode::on && !(build.link_only && mode_source.empty());
  }
  /// Whether the question is about libraries or headers alone, and not about the transport.
  [[nodiscard]] bool wants_no_adapter() const;
  [[nodiscard]] bool starts_jobs() const {
    return purpose == Purpose::env || purpose == Purpose::run;
  }
  /// Whether the answer can hold more than one library: further ones, and link options.
  [[nodiscard]] bool takes_link_recipe() const { return !takes_only_files && !starts_jobs(); }
  /// Mode `off` keeps `env` from steering PyTorch. No mode affects `run`.
  [[nodiscard]] bool may_export_rdma() const {
    return purpose == Purpose::run || (purpose == Purpose::env && chosen_mode() != Mode::off);
  }
  /// A port belongs to a run, so a CMake build looks at one only for a component about jobs.
  [[nodiscard]] bool looks_at_ports() const;
  [[nodiscard]] double seconds() const { return timeout.value_or(20); }
  [[nodiscard]] bool asks_for(Check check) const {
    return std::ranges::contains(require, check) || std::ranges::contains(with, check);
  }
};

/// One row of the table from which the flags, the variables, the help and the manual follow.
struct Setting {
  /// How a user can give it. Each way includes those before it.
  enum class Given { as_flag, in_environment, in_cmake };
  /// Which value applies when a snapshot is replayed.
  enum class OnReplay { given, recorded, given_else_recorded };
  /// `run` ignores what concerns builds, and only a job's commands take what concerns launches.
  enum class Concerns { anything, builds, launches };

  const char* name;        ///< verbs_root is --verbs-root and IBDETECT_VERBS_ROOT
  const char* value_name;  ///< for the help, such as DIR
  Given given;
  OnReplay on_replay;
  Concerns concerns;
  const char* help;
  /// Stores the value. Throws an Error that names `source`, the flag or variable that held it.
  void (*read)(Settings& settings, const std::string& text, const std::string& source);
  /// The value as text that read() takes; empty if it is not set.
  std::string (*write)(const Settings& settings);

  [[nodiscard]] std::string flag() const { return "--" + replace_all(name, "_", "-"); }
  [[nodiscard]] std::string variable() const { return "IBDETECT_" + upper(name); }
};

std::initializer_list<Setting> setting_table();

/// A variable or macro, and the name of libibverbs that decides it.
struct NameQuestion {
  std::string variable;
  std::string name;
};
/// Reads VARIABLE=NAME pairs. Throws an Error that starts with `source`.
std::vector<NameQuestion> parse_name_questions(const Strings& pairs, const std::string& source);

}  // namespace ibdetect
