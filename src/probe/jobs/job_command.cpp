#include "probe/jobs/job_command.h"

#include <array>

#include "support/path.h"

namespace ibdetect {
namespace {

Python hidden_by(const std::string& word) { return {{}, {}, word}; }

bool is_python_name(std::string_view word) {
  const std::string name = name_of(word);
  constexpr std::string_view stem = "python";
  return starts_with(name, stem) &&
         name.find_first_not_of("0123456789.t", stem.size()) == std::string::npos;
}

bool is_shell(const std::string& word) {
  return has(std::array{"sh", "bash", "dash", "ksh", "zsh"}, name_of(word));
}

/// Whether the program, or shell command, runs what follows in another environment than ours.
bool changes_environment(const std::string& word) {
  constexpr std::array changers = {"activate", "apptainer", "conda",      "docker", "enroot",
                                   "hatch",    "mamba",     "micromamba", "module", "pdm",
                                   "pipenv",   "pixi",      "podman",     "poetry", "singularity",
                                   "spack",    "ssh",       "sudo",       "uv"};
  return has(changers, name_of(word));
}

/// Whether the word sets something that decides which PyTorch runs, or how its Gloo connects.
bool overrides_our_view(const std::string& word) {
  constexpr std::array openings = {
      "PATH=",       "PYTHONPATH=",      "PYTHONHOME=", "GLOO_SOCKET_IFNAME=",
      "TORCH_GLOO_", "--container-image"};
  return any_passes(openings, [&](const char* opening) { return starts_with(word, opening); });
}

/// The words that start a script's interpreter. Installers hide a long path on the second line.
Strings interpreter_line(Host& host, const std::string& script) {
  if (script.empty() || !starts_with(host.ask(Query::head, script).text, "#!")) return {};
  const std::string disguise = "'''exec'";
  const Strings lines = split(host.lines(script, {"#!", disguise}), "\n");
  if (lines.size() > 1 && starts_with(lines[1], disguise)) {
    return split_words(replace_all(lines[1].substr(disguise.size()),
                                   R"line($(dirname -- "$(realpath -- "$0")"))line",
                                   parent_of(host.real_path(script))));
  }
  return lines.empty() ? Strings() : split_words(after(lines[0], "#!"));
}

/// The Python that `program` is, or that its first line names.
Python python_behind(Host& host, const std::string& program, const Strings& arguments) {
  if (is_python_name(program)) return {program, arguments, {}};
  const Strings line = interpreter_line(host, program);
  const auto word = std::find_if(line.begin(), line.end(), is_python_name);
  if (word == line.end()) return {};
  Strings own(word + 1, std::find(word, line.end(), "$0"));
  own.push_back(program);
  return {host.find_program(*word), own, {}};
}

/// Whether a word of shell code makes it unsure which Python runs, or under which variables.
bool hides_python(const std::string& word, bool is_command) {
  if (changes_environment(word) || overrides_our_view(word)) return true;
  if (is_command && (word == "source" || word == ".")) return true;
  if (contains(word, "$") && contains(lower(word), "python")) return true;
  const bool starts_python = is_python_name(word) || name_of(word) == "torchrun";
  return starts_python && contains(word, "/") && !starts_with(word, "/");  // after any `cd`
}

/// Shell code can do anything, so it is trusted only while it plainly runs one Python.
Python python_of_shell_code(Host& host, const std::string& code) {
  Python found;
  for (const std::string& line : split(code, "\n")) {
    for (const std::string& command : split(starts_with(trim(line), "#") ? "" : line, ";&|")) {
      const Strings words = split_words(command);
      for (auto word = words.begin(); word != words.end(); ++word) {
        const bool is_command =
            word == words.begin() || has(std::array{"then", "do", "else"}, *(word - 1));
        if (hides_python(*word, is_command)) return hidden_by(*word);
        if (!is_python_name(*word) && name_of(*word) != "torchrun") continue;
        const Python python =
            python_behind(host, host.find_program(*word), {word + 1, words.end()});
        if (found.interpreter.empty()) found = python;
        if (parent_of(python.interpreter) != parent_of(found.interpreter)) return hidden_by(*word);
      }
    }
  }
  return found;
}

/// `arguments` are those of a shell: options, and then code after -c or else a script.
Python python_of_shell(Host& host, const Strings& arguments) {
  bool has_code = false;
  for (const std::string& word : arguments) {
    if (starts_with(word, "-")) {
      has_code = has_code || (!starts_with(word, "--") && contains(word, "c"));
    } else if (has_code) {
      return python_of_shell_code(host, word);
    } else if (host.is_file(host.absolute(word))) {
      return python_of_shell_code(host, host.value(host.absolute(word)));
    }
  }
  return {};
}

}  // namespace

Python python_of_command(Host& host, const Strings& command) {
  constexpr std::ptrdiff_t most_words = 256;
  for (auto word = command.begin(); word != command.end() && word - command.begin() < most_words;
       ++word) {
    if (overrides_our_view(*word)) return hidden_by(*word);
    const std::string program = host.find_program(*word);
    if (program.empty()) continue;
    if (changes_environment(program)) return hidden_by(*word);
    const Strings arguments(word + 1, command.end());
    if (is_shell(program)) return python_of_shell(host, arguments);
    Python python = python_behind(host, program, arguments);
    if (!python.interpreter.empty()) return python;
    // A version manager's shim for torchrun leads to the active Python.
    const Strings line = interpreter_line(host, program);
    if (any_passes(line, is_shell) && name_of(parent_of(program)) != "shims")
      return python_of_shell_code(host, host.value(program));
  }
  return {};
}

}  // namespace ibdetect
