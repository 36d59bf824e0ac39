#include "checks/pytorch/job_command.h"

#include <array>

#include "support/path.h"

namespace ibdetect {
namespace {

bool is_python_name(std::string_view word) {
  const std::string name = name_of(word);
  constexpr std::string_view stem = "python";
  return name.starts_with(stem) &&
         name.find_first_not_of("0123456789.t", stem.size()) == std::string::npos;
}

/// These are written in Python, and their task is to start another one.
bool manages_environments(const std::string& program) {
  return std::ranges::contains(std::array{"conda", "hatch", "mamba", "pdm", "pipenv", "poetry"},
                               name_of(program));
}

bool is_script(Host& host, const std::string& program) {
  return host.ask(Query::head, program).text.starts_with("#!");
}

/// The words that start a script's interpreter. Installers hide a long path on the second line.
Strings interpreter_line(Host& host, const std::string& script) {
  if (!is_script(host, script)) return {};
  const std::string disguise = "'''exec'";
  const Strings lines = split(host.lines(script, {"#!", disguise}), "\n");
  if (lines.size() > 1 && lines[1].starts_with(disguise)) {
    return split_words(replace_all(lines[1].substr(disguise.size()),
                                   R"line($(dirname -- "$(realpath -- "$0")"))line",
                                   parent_of(host.real_path(script))));
  }
  return lines.empty() ? Strings() : split_words(after(lines[0], "#!"));
}

Python python_in_first_line(Host& host, const std::string& script) {
  const Strings line = interpreter_line(host, script);
  auto word = line.begin();
  while (word != line.end() && (name_of(*word) == "env" || *word == "-S")) ++word;
  if (word == line.end() || !is_python_name(*word)) return {};
  Strings arguments(word + 1, std::find(word, line.end(), "$0"));
  arguments.push_back(script);
  return {host.find_program(*word), arguments};
}

}  // namespace

Python python_of_command(Host& host, const Strings& command) {
  const std::string program = command.empty() ? "" : host.find_program(command[0]);
  if (program.empty() || manages_environments(program)) return {};
  Python python = is_python_name(program) ? Python{program, {command.begin() + 1, command.end()}}
                                          : python_in_first_line(host, program);
  if (python.interpreter.empty()) return {};
  python.interpreter = real_interpreter(host, python.interpreter);
  // A wrapper may well be named python.
  return is_script(host, python.interpreter) ? Python() : python;
}

}  // namespace ibdetect
