// Writes the manual page and the bash completion from the tables that the command line reads.
// Usage: ib-detect-describe VERSION PAGE_FILE COMPLETION_FILE
#include <fstream>

#include "cli/usage.h"
#include "model/check.h"

namespace ibdetect {
namespace {

std::string roff(std::string text) {
  for (const auto& [from, to] :
       {std::pair("\\", "\\e"), {"-", "\\-"}, {"'", "\\(aq"}, {"\"", "\\(dq"}, {"\n", " "}}) {
    text = replace_all(text, from, to);
  }
  return text;
}

std::string entry(const std::string& term, const std::string& meaning) {
  return ".TP\n.B " + roff(std::string(trim(term))) + "\n\\&" + roff(meaning) + "\n";
}

std::string manual_page(const std::string& version) {
  std::string page = R"(.TH IB\-DETECT 1 "" "ib\-detect )" + version + "\"\n.nh\n.ad l\n" +
                     ".SH NAME\nib\\-detect \\- " + roff(product_summary) +
                     "\n.SH SYNOPSIS\n.B ib\\-detect\n[SUBCOMMAND] [OPTIONS]\n.SH DESCRIPTION\n";
  for (const std::string& note : general_notes()) page += ".PP\n" + roff(note) + "\n";
  page += ".SH SUBCOMMANDS\n";
  for (const CommandInfo& command : command_table()) {
    page += entry(std::string(command.name) + " " + command.operands,
                  std::string(command.summary) + ". " + command.description);
  }
  page += ".SH OPTIONS\n" + entry("-h, --help", "Print this help and exit") +
          entry("--version", "Print the version and exit");
  for (const OutputOption& option : output_option_table()) {
    const std::string names =
        join(split(std::string(option.short_flag) + " " + option.flag, " "), ", ");
    page += entry(names + " " + option.value_name, option.help);
  }
  for (const Setting& setting : setting_table()) {
    const bool has_variable = setting.given != Setting::Given::as_flag;
    page += entry(setting.flag() + " " + setting.value_name,
                  setting.help + (has_variable ? ". Also " + setting.variable() : ""));
  }
  page += ".SH CHECKS\nEach check passes when:\n";
  for (const Check check : every_check) page += entry(to_string(check), info_of(check).passes_when);
  page += ".SH PROJECTS\n" + roff(join(project_names(), ", ")) + "\n.SH EXAMPLES\n";
  for (const Example& example : example_table()) page += entry(example.command, example.purpose);
  return page + ".SH SEE ALSO\n.BR ibv_devinfo (1)\n";
}

/// The shell assignments that say how to complete a value of this kind.
std::string completer(const std::string& value_name) {
  if (value_name == "CHECKS") return "kind='list' words='" + join(check_names(), " ") + "'";
  if (value_name == "PROJECT") return "words='" + join(project_names(), " ") + "'";
  if (value_name == "DIR") return "kind='directory'";
  if (value_name.contains("COMMAND")) return "kind='command'";
  if (value_name == "FILE" || value_name.starts_with("SNAPSHOT")) return "kind='file'";
  return "words='" + (value_name.contains('|') ? replace_all(value_name, "|", " ") : "") + "'";
}

std::string flags_of(Action action) {
  std::string flags = "-h --help";
  for (const OutputOption& option : output_option_table()) {
    if (std::ranges::contains(option.actions, action))
      flags += std::string(" ") + option.short_flag + " " + option.flag;
  }
  for (const Setting& setting : setting_table()) {
    if (applies_to(setting, action)) flags += " " + setting.flag();
  }
  return flags;
}

std::string completion() {
  std::string values;
  for (const OutputOption& option : output_option_table()) {
    if (*option.value_name == '\0') continue;
    values += "    " + join(split(std::string(option.short_flag) + " " + option.flag, " "), " | ") +
              ") " + completer(option.value_name) + " ;;\n";
  }
  for (const Setting& setting : setting_table())
    values += "    " + setting.flag() + ") " + completer(setting.value_name) + " ;;\n";
  Strings names;
  std::string commands;
  for (const CommandInfo& command : command_table()) {
    names.emplace_back(command.name);
    commands += "        " + names.back() + ") " + completer(command.operands) + " flags='" +
                flags_of(command.action) + "' ;;\n";
  }
  return R"sh(# Bash completion for ib-detect.
# shellcheck shell=bash

_ib_detect() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
  local commands=')sh" +
         join(names, " ") + R"sh(' command='' word words='' flags kind=words lead='' i
  # Bash splits --flag=value into three words.
  if [[ $current == = ]]; then
    current=''
  elif [[ $previous == = ]]; then
    previous=${COMP_WORDS[COMP_CWORD - 2]}
  fi
  for ((i = 1; i < COMP_CWORD; i++)); do
    word=${COMP_WORDS[i]}
    if [[ -z $command && " $commands " == *" $word "* ]]; then command=$word; fi
    # What follows a job's program is that program's business.
    if [[ $word == -- ]] && ((i + 1 < COMP_CWORD)); then previous=--output; fi
  done

  case $previous in
)sh" + values +
         R"sh(    *)
      case $command in
        '') words=$commands flags='--version )sh" +
         flags_of(Action::check) + "' ;;\n" + commands + R"sh(      esac
      if [[ $current == -* ]]; then kind=words words=$flags; fi
      ;;
  esac

  if [[ $kind == list && $current == *,* ]]; then lead=${current%,*},; fi
  case $kind in
    words | list) mapfile -t COMPREPLY < <(compgen -P "$lead" -W "$words" -- "${current#"$lead"}") ;;
    *)
      compopt -o filenames 2>/dev/null
      mapfile -t COMPREPLY < <(compgen -A "$kind" -- "$current")
      ;;
  esac
}

complete -F _ib_detect ib-detect
)sh";
}

bool write_file(const char* path, const std::string& text) {
  return static_cast<bool>(std::ofstream(path) << text << std::flush);
}

}  // namespace
}  // namespace ibdetect

int main(int argc, char** argv) {
  using namespace ibdetect;
  return argc == 4 && write_file(argv[2], manual_page(argv[1])) && write_file(argv[3], completion())
             ? 0
             : 1;
}
