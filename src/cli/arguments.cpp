#include "cli/arguments.h"

#include <CLI/CLI.hpp>

#include "ibdetect/detect.h"
#include "model/checks.h"

namespace ibdetect {
namespace {

constexpr const char* examples = R"help(Examples:
  ib-detect                              say whether Gloo can use InfiniBand here, and why
  ib-detect --require port,traffic       prove that a job would run on this node
  eval "$(ib-detect env)"                export the verdict and the device to use
  ib-detect flags gloo                   print Gloo's build switches
  ib-detect snapshot -o 'nodes/%h.json'  record this machine
  ib-detect --target nodes/gpu1.json     decide for that machine, from a login node
  ib-detect compare nodes                find the odd machines

Checks: @checks@.
Each setting is also an environment variable: IBDETECT_MODE, IBDETECT_VERBS_ROOT and so on.
Exit status: 0 yes, 1 no, 2 bad usage or input, 3 could not tell.)help";

void add_settings(CLI::App& app, Settings& settings) {
  for (const Setting& setting : setting_table()) {
    app.add_option(setting.flag())
        ->description(setting.help)
        ->type_name(setting.value_name)
        ->each([&](const std::string& text) { setting.read(settings, text, setting.flag()); })
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  }
}

void add_commands(CLI::App& app, Invocation& call) {
  const auto add = [&](const char* name, const char* help) {
    CLI::App* command = app.add_subcommand(name, help);
    command->footer("The options that `ib-detect --help` lists apply too.");
    return command;
  };
  add("check", "Print the report (the default)");
  add("env", "Print export lines for eval");
  add("flags", "Print a project's build switches, one a line")
      ->add_option("project", call.project, "gloo, pytorch, paddle, flexflow, poptorch or bess-kge")
      ->required();
  CLI::App* snapshot = add("snapshot", "Record this machine's evidence as JSON");
  snapshot->add_option("-o,--output", call.output, "Write to this file; %h is the host name")
      ->type_name("FILE");
  snapshot->add_flag("--redact", call.redact, "Replace host and user names, GUIDs and addresses");
  add("compare", "Group recorded machines and name the odd ones")
      ->add_option("files", call.files, "Snapshots, or folders of them")
      ->required();
}

void reject_misplaced_options(const CLI::App& app, const Invocation& call) {
  Strings misplaced;
  if (call.command != "check") misplaced = {"--quiet", "--verbose"};
  if (call.command != "check" && call.command != "compare") misplaced.emplace_back("--format");
  if (call.command == "snapshot" || call.command == "compare") misplaced.emplace_back("--target");
  if (call.command == "compare") misplaced.emplace_back("--replay");
  for (const Setting& setting : setting_table()) {
    if (call.command == "compare" && setting.on_replay == Setting::OnReplay::recorded)
      misplaced.push_back(setting.flag());
  }
  for (const std::string& flag : misplaced) {
    if (app.count(flag) > 0) throw Error(flag + " does not apply to " + call.command);
  }
  const Strings formats = call.command == "compare" ? Strings{"text", "json"}
                                                    : Strings{"text", "json", "junit", "github"};
  if (!has(formats, call.format))
    throw Error("--format: '" + call.format + "' is not one of " + join(formats, ", "));
}

}  // namespace

Invocation parse_arguments(int argc, const char* const* argv) {
  Invocation call;
  CLI::App app("Decides whether Gloo can use InfiniBand, says why, and configures builds to match.",
               "ib-detect");
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  app.fallthrough()->require_subcommand(0, 1)->footer(
      replace_all(examples, "@checks@", join(check_names(), ", ")));
  app.get_formatter()->column_width(28);
  app.set_version_flag("--version", "ib-detect " IBDETECT_VERSION, "Print the version and exit");
  app.add_option("--format", call.format, "text, json, junit or github (compare: text or json)")
      ->type_name("FORMAT");
  app.add_flag("-q,--quiet", call.quiet, "Print nothing, and stop once the exit status is certain");
  app.add_flag("-v,--verbose", call.verbose,
               "Also list every place searched, and why each candidate lost");
  add_settings(app, call.settings);
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::Throw);
  add_commands(app, call);
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    call.help = app.help();
    return call;
  } catch (const CLI::CallForVersion& version) {
    call.help = version.what() + std::string("\n");
    return call;
  } catch (const CLI::ParseError& error) {
    throw Error(error.what() + std::string("; see ib-detect --help"));
  }
  call.command = app.get_subcommands().empty() ? "check" : app.get_subcommands()[0]->get_name();
  call.format = lower(call.format);
  reject_misplaced_options(app, call);
  return call;
}

}  // namespace ibdetect
