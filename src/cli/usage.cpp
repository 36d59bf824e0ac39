#include "cli/usage.h"

#include "model/check.h"
#include "plan/projects.h"

namespace ibdetect {

const std::vector<CommandInfo>& command_table() {
  // clang-format off
  static const std::vector<CommandInfo> table = {
    {Action::check, "check", "", "Print the report (the default)",
     "Prints whether InfiniBand is enabled and why, the result of each check, the ports,\n"
     "and a fix for each problem. The exit status is 0 if InfiniBand is enabled. With\n"
     "--require, it is 0 if all of those checks pass."},
    {Action::run, "run", "-- COMMAND...", "Start a job on the right port, or stop it on a bad node",
     "Requires the port check, sets the variables that env would, and becomes COMMAND.\n"
     "It says on standard error what it chose. On a bad node it prints why, starts\n"
     "nothing, and exits with 1, or with 3 if it could not tell.\n"
     "PyTorch stays on TCP unless you ask for Gloo's ibverbs transport, with --require\n"
     "pytorch or GLOO_DEVICE_TRANSPORT=IBVERBS. That transport has known faults. It can\n"
     "give a wrong sum, with no error, when a collective runs while an isend or irecv is\n"
     "outstanding, and other programs that work on TCP crash or hang on it. Compare your\n"
     "job's results with those on TCP. The source's docs/jobs.md lists the cases, under\n"
     "\"Known faults of the ibverbs transport\"."},
    {Action::env, "env", "", "Print export lines for a setup script",
     "Prints shell lines that export the verdict and the selected port. With --require\n"
     "pytorch it also tells PyTorch to use the ibverbs transport; see run. If anything\n"
     "fails, the last line is false. Use it as: lines=$(ib-detect env) && eval \"$lines\""},
    {Action::flags, "flags", "PROJECT", "Print a project's build switches",
     "Prints the switches for InfiniBand, GPUs and IPUs, one on each line and unquoted.\n"
     "The reason for each switch that is off goes to standard error."},
    {Action::configure, "configure", "[MACRO=NAME...]", "Write a config header and a pkg-config file",
     "Writes ibdetect_config.h and ibdetect-verbs.pc to the folder that -o names, for any\n"
     "build tool. Each MACRO is defined if libibverbs provides NAME, which is a function,\n"
     "macro, enum value, type or member. It reads CC, CPPFLAGS, CFLAGS and LDFLAGS."},
    {Action::snapshot, "snapshot", "", "Record this machine's evidence",
     "Prints everything that the checks read on this machine, as JSON. The file serves\n"
     "--replay, --target and compare."},
    {Action::compare, "compare", "SNAPSHOT...", "Find the odd machines and the network's faults",
     "Reads snapshots, or folders of them. It prints the groups of machines that are\n"
     "alike, how each group differs from the largest, and any fault in their network.\n"
     "The exit status is 0 if all are alike and there is no fault."},
  };
  // clang-format on
  return table;
}

const std::vector<OutputOption>& output_option_table() {
  // clang-format off
  static const std::vector<OutputOption> table = {
    {"", "--format", "text|json|junit|github", {Action::check, Action::compare},
     "The form of the output; compare has only text and json"},
    {"-q", "--quiet", "", {Action::check}, "Print nothing, and stop once the exit status is certain"},
    {"-v", "--verbose", "", {Action::check}, "Also list every place searched, and why each candidate lost"},
    {"-o", "--output", "FILE", {Action::snapshot, Action::configure},
     "Where to write: a folder for configure, or a file, in which %h is the host name"},
    {"", "--redact", "", {Action::snapshot}, "Keep only what is known to be public, for posting"},
  };
  // clang-format on
  return table;
}

const std::vector<Example>& example_table() {
  static const std::vector<Example> table = {
      {"ib-detect", "say whether Gloo can use InfiniBand here, and why"},
      {"ib-detect run -- ./allreduce", "start a job that uses Gloo over RDMA"},
      {"ib-detect --require port,traffic", "prove that a job would run on this node"},
      {"ib-detect configure -o build --require link",
       "find libibverbs for Make, Meson or autotools"},
      {"ib-detect flags gloo", "print Gloo's build switches"},
      {"ib-detect snapshot -o 'nodes/%h.json'", "record this machine"},
      {"ib-detect --target nodes/gpu1.json", "decide for that machine, from a login node"},
      {"ib-detect compare nodes", "find the odd machines"},
  };
  return table;
}

Strings general_notes() {
  return {"Checks: " + join(check_names(), ", ") + ".",
          "Most options are also environment variables, such as IBDETECT_MODE for --mode.",
          "Exit status: 0 yes, 1 no, 2 bad usage or input, 3 could not tell."};
}

Strings project_names() {
  Strings names;
  for (const Project& project : known_projects()) names.emplace_back(project.name);
  return names;
}

bool applies_to(const Setting& setting, Action action) {
  const std::string name = setting.name;
  if (setting.concerns == Setting::Concerns::launches)
    return action == Action::check || action == Action::run || action == Action::env;
  switch (action) {
    // A mode is accepted and has no effect, so that one set of options serves env and run.
    case Action::run: return setting.concerns != Setting::Concerns::builds || name == "mode";
    case Action::snapshot: return name != "target";
    case Action::compare:
      return setting.on_replay != Setting::OnReplay::recorded && name != "target" &&
             name != "replay";
    default: return true;
  }
}

}  // namespace ibdetect
