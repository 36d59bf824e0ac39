#include "cli/arguments.h"

#include <CLI/CLI.hpp>

#include "ibdetect/detect.h"
#include "render/render.h"

namespace ibdetect {
namespace {

const CommandInfo& info_of(Action action) {
  return command_table().at(static_cast<std::size_t>(action));
}

std::string option_term(const std::string& short_flag, const std::string& flag,
                        const std::string& value_name) {
  return (short_flag.empty() ? "" : short_flag + ",") + flag +
         (value_name.empty() ? "" : " " + value_name);
}

/// With no action, it lists every option.
std::string option_help(std::optional<Action> action) {
  std::vector<Strings> rows = {{"-h,--help", "Print this help and exit"}};
  if (!action) rows.push_back({"--version", "Print the version and exit"});
  for (const OutputOption& option : output_option_table()) {
    if (std::ranges::contains(option.actions, action.value_or(Action::check)))
      rows.push_back({option_term(option.short_flag, option.flag, option.value_name), option.help});
  }
  for (const Setting& setting : setting_table()) {
    if (applies_to(setting, action.value_or(Action::check)))
      rows.push_back({option_term("", setting.flag(), setting.value_name), setting.help});
  }
  return "\nOptions:\n" + format_table(rows);
}

std::string general_help() {
  std::vector<Strings> commands;
  for (const CommandInfo& command : command_table())
    commands.push_back({command.name, command.summary});
  std::vector<Strings> examples;
  for (const Example& example : example_table())
    examples.push_back({example.command, example.purpose});
  return product_summary + std::string("\nUsage: ib-detect [SUBCOMMAND] [OPTIONS]\n") +
         "\nSubcommands:\n" + format_table(commands) + option_help(std::nullopt) + "\nExamples:\n" +
         format_table(examples) + "\n" + join(general_notes(), "\n") + "\n";
}

std::string command_help(const CommandInfo& command) {
  const std::string usage = std::string(command.name) + " [OPTIONS] " + command.operands;
  const std::string projects = command.action == Action::flags
                                   ? "\nThe projects are " + join(project_names(), ", ") + "."
                                   : "";
  return "Usage: ib-detect " + std::string(trim(usage)) + "\n\n" + command.description + projects +
         "\n" + option_help(command.action);
}

void declare_options(CLI::App& app, Settings& settings) {
  for (const OutputOption& option : output_option_table()) {
    const std::string names = option_term(option.short_flag, option.flag, "");
    (*option.value_name == '\0' ? app.add_flag(names) : app.add_option(names))->take_last();
  }
  for (const Setting& setting : setting_table()) {
    app.add_option(setting.flag())
        ->each([&](const std::string& text) { setting.read(settings, text, setting.flag()); })
        ->take_all();
  }
}

void reject_misplaced_options(const CLI::App& app, Action action) {
  const auto reject = [&](const std::string& flag) {
    if (app.count(flag) > 0) throw Error(flag + " does not apply to " + info_of(action).name);
  };
  for (const OutputOption& option : output_option_table()) {
    if (!std::ranges::contains(option.actions, action)) reject(option.flag);
  }
  for (const Setting& setting : setting_table()) {
    if (!applies_to(setting, action)) reject(setting.flag());
  }
}

void read_output_options(const CLI::App& app, Invocation& call) {
  if (app.count("--format") > 0) call.format = lower(app["--format"]->as<std::string>());
  call.quiet = app.count("--quiet") > 0;
  call.verbose = app.count("--verbose") > 0;
  call.output = app["--output"]->as<std::string>();
  call.redact = app.count("--redact") > 0;
  const Strings formats = call.action == Action::compare
                              ? Strings{"text", "json"}
                              : Strings{"text", "json", "junit", "github"};
  if (!std::ranges::contains(formats, call.format))
    throw Error("--format: '" + call.format + "' is not one of " + join(formats, ", "));
}

/// Takes the command's name off the front of the operands, and checks how many are left.
void read_command(Invocation& call, bool has_job) {
  Strings& operands = call.operands;
  if (!operands.empty()) {
    call.action = action_named_in({operands[0]});
    if (operands[0] != info_of(call.action).name)
      throw Error("'" + operands[0] + "' is not a subcommand; see ib-detect --help");
    operands.erase(operands.begin());
  }
  const CommandInfo& command = info_of(call.action);
  const std::string wanted = command.operands;
  const bool fits = call.action == Action::run ? has_job && operands.empty()
                    : wanted.starts_with('[')  ? true
                    : wanted.ends_with("...")  ? !operands.empty()
                                               : operands.size() == (wanted.empty() ? 0 : 1);
  if (fits) return;
  const std::string given = operands.empty() ? "" : ", not '" + join(operands, " ") + "'";
  throw Error(command.name + (" takes " + or_else(wanted, "no further words")) + given +
              "; see ib-detect " + command.name + " --help");
}

}  // namespace

Action action_named_in(const Strings& words) {
  for (const std::string& word : words) {
    for (const CommandInfo& command : command_table()) {
      if (word == command.name) return command.action;
    }
  }
  return Action::check;
}

Invocation parse_arguments(Strings words) {
  Invocation call;
  // The job's own options are none of ours, whatever they look like.
  const auto dashes = std::ranges::find(words, "--");
  if (dashes != words.end() && std::find(words.begin(), dashes, "run") != dashes) {
    call.settings.command.assign(dashes + 1, words.end());
    words.erase(dashes, words.end());
  }

  CLI::App app;
  app.set_version_flag("--version", "ib-detect " IBDETECT_VERSION);
  declare_options(app, call.settings);
  app.add_option("operands", call.operands);
  const Action named = action_named_in(words);
  const bool names_a_command = std::ranges::contains(words, info_of(named).name);
  std::ranges::reverse(words);
  try {
    app.parse(words);
  } catch (const CLI::CallForHelp&) {
    call.help = names_a_command ? command_help(info_of(named)) : general_help();
    return call;
  } catch (const CLI::CallForVersion& version) {
    call.help = version.what() + std::string("\n");
    return call;
  } catch (const CLI::ParseError& error) {
    const char* hint =
        named == Action::run ? "; put -- before the job's command" : "; see ib-detect --help";
    throw Error(error.what() + std::string(hint));
  }
  read_command(call, !call.settings.command.empty());
  reject_misplaced_options(app, call.action);
  read_output_options(app, call);
  return call;
}

}  // namespace ibdetect
