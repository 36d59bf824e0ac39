#include "probe/jobs/python.h"

#include <array>

#include "support/path.h"

namespace ibdetect {
namespace {

bool is_python_name(std::string_view word) {
  const std::string name = name_of(word);
  return starts_with(name, "python") &&
         name.find_first_not_of("0123456789.t", std::string_view("python").size()) ==
             std::string::npos;
}

/// Whether the program, or shell command, runs what follows in another environment than ours.
bool changes_environment(const std::string& word) {
  constexpr std::array changers = {"activate", "apptainer", "conda",      "docker", "enroot",
                                   "hatch",    "mamba",     "micromamba", "module", "pdm",
                                   "pipenv",   "pixi",      "podman",     "poetry", "singularity",
                                   "spack",    "ssh",       "sudo",       "uv"};
  return has(changers, name_of(word));
}

bool redirects_python(const std::string& word) {
  return starts_with(word, "PATH=") || starts_with(word, "PYTHONPATH=") ||
         starts_with(word, "PYTHONHOME=") || starts_with(word, "--container-image");
}

bool is_shell(const std::string& word) {
  return has(std::array{"sh", "bash", "dash", "ksh", "zsh"}, name_of(word));
}

Strings shell_words(std::string_view text) { return split_words(replace_all(text, ";", " ")); }

/// The word with which a shell script picks a Python of its own; empty if it has none.
std::string own_choice_in(Host& host, const std::string& script) {
  const Strings signs = {"activate", "conda",       "mamba",        "module",
                         "uv",       "/bin/python", "/bin/torchrun"};
  for (const std::string& line : split(host.lines(script, signs), "\n")) {
    const Strings words = shell_words(line.substr(0, line.find('#')));
    for (const std::string& word : words) {
      const bool is_python_path =
          contains(word, "/bin/") && (is_python_name(word) || name_of(word) == "torchrun");
      if (changes_environment(word) || is_python_path) return word;
    }
  }
  return {};
}

/// The words that start a script's interpreter. Installers hide a long path on the second line.
Strings interpreter_line(Host& host, const std::string& script) {
  if (!starts_with(host.ask(Query::head, script).text, "#!")) return {};
  const std::string disguise = "'''exec'";
  const Strings lines = split(host.lines(script, {"#!", disguise}), "\n");
  if (lines.size() > 1 && starts_with(lines[1], disguise)) {
    const std::string line = replace_all(lines[1].substr(disguise.size()),
                                         R"line($(dirname -- "$(realpath -- "$0")"))line",
                                         parent_of(host.real_path(script)));
    return split_words(line);
  }
  return lines.empty() ? Strings() : split_words(after(lines[0], "#!"));
}

/// Gives nothing for a program that is neither a Python script nor a shell script that picks one.
Python python_of_script(Host& host, const std::string& program) {
  if (program.empty()) return {};
  const Strings line = interpreter_line(host, program);
  const auto word = std::find_if(line.begin(), line.end(), is_python_name);
  if (word != line.end()) {
    Strings arguments(word + 1, std::find(word, line.end(), "$0"));
    arguments.push_back(program);
    return {host.find_program(*word), arguments, {}};
  }
  if (std::none_of(line.begin(), line.end(), is_shell)) return {};
  return {{}, {}, own_choice_in(host, program)};
}

/// What pyenv's shim would run, in the usual case of one version that is named in full.
std::string pyenv_choice(Host& host, const std::string& shim) {
  const std::string root = parent_of(parent_of(shim));
  if (!host.is_dir(root + "/versions")) return {};
  std::string versions = host.env("PYENV_VERSION");
  for (std::string dir = host.system("cwd"); versions.empty() && dir.size() > 1;
       dir = parent_of(dir))
    versions = host.value(join_path(dir, ".python-version"));
  if (versions.empty()) versions = host.value(root + "/version");
  const Strings names = split(versions, ": \r\n");
  return names.empty()
             ? ""
             : host.find_program(root + "/versions/" + names[0] + "/bin/" + name_of(shim));
}

/// A version manager's `python` is a script, which only it can resolve.
std::string real_interpreter(Host& host, const std::string& interpreter) {
  if (name_of(parent_of(interpreter)) != "shims") return interpreter;
  std::string chosen = pyenv_choice(host, interpreter);
  if (!chosen.empty()) return chosen;
  const Strings argv = {interpreter, "-S", "-c", "import sys; print(sys.executable)"};
  const Process& run = host.run({"python " + interpreter, argv, {}, false, {}});
  return run.succeeded() ? std::string(trim(run.out)) : interpreter;
}

/// The options before the script, run together: "-s -u train.py" gives "su".
std::string option_letters(const Strings& arguments) {
  std::string letters;
  for (const std::string& word : arguments) {
    if (!starts_with(word, "-") || starts_with(word, "--")) break;
    letters += word.substr(1, word.find_first_of("cmWX"));
  }
  return letters;
}

/// Python looks first beside its script, or in the working folder if it has no script.
std::string script_dir(Host& host, const Strings& arguments, const std::string& options) {
  const auto script = std::find_if(arguments.begin(), arguments.end(),
                                   [](const std::string& word) { return !starts_with(word, "-"); });
  if (options.find_first_of("cm") != std::string::npos) return host.system("cwd");
  return script == arguments.end() ? "" : parent_of(host.real_path(host.absolute(*script)));
}

/// Adds a folder of packages, and the folders that its .pth files name.
void add_site_dir(Host& host, const std::string& dir, Strings& path) {
  if (!host.is_dir(dir)) return;
  add_once(path, dir);
  // Only these can lead to an editable PyTorch, and the other names are none of our business.
  for (const char* prefix :
       {"easy-install", "__editable__.torch", "_torch", "torch", "_editable_"}) {
    for (const std::string& name : host.list(dir, prefix)) {
      if (!ends_with(name, ".pth")) continue;
      for (const std::string& line : split(host.value(join_path(dir, name)), "\r\n")) {
        if (starts_with(line, "#") || starts_with(line, "import")) continue;
        add_once(path, host.absolute(starts_with(line, "/") ? line : join_path(dir, line)));
      }
    }
  }
}

/// `version` is such as python3.11, or empty to take each that the prefix has.
void add_site_dirs(Host& host, const std::string& prefix, const std::string& version,
                   Strings& path) {
  for (const char* lib : {"lib64", "lib"}) {
    const std::string dir = join_path(prefix, lib);
    Strings versions = {join_path(dir, version), join_path(dir, "python3")};
    if (version.empty()) versions = host.newest_first(dir, "python3");
    for (const std::string& folder : versions) {
      add_site_dir(host, folder + "/site-packages", path);
      add_site_dir(host, folder + "/dist-packages", path);
    }
  }
}

}  // namespace

Python python_of_command(Host& host, const Strings& command) {
  constexpr std::size_t most_words = 256;
  Strings words;
  bool in_shell = false;
  for (std::size_t at = 0; at < std::min(command.size(), most_words); ++at) {
    const bool is_shell_text =
        in_shell && starts_with(command[at - 1], "-") && ends_with(command[at - 1], "c");
    append(words, is_shell_text ? shell_words(command[at]) : Strings{command[at]});
    in_shell = in_shell || is_shell(command[at]);
  }
  for (auto word = words.begin(); word != words.end(); ++word) {
    const std::string program = host.find_program(*word);
    // In a shell, `conda` and `module` are functions. Elsewhere such a word may be any argument.
    const bool is_command = in_shell || !program.empty();
    if (redirects_python(*word) || (is_command && changes_environment(*word)))
      return {{}, {}, *word};
    if (!program.empty() && is_python_name(*word)) return {program, {word + 1, words.end()}, {}};
    const bool follows_shell = word != words.begin() && is_shell(*(word - 1));
    Python python = follows_shell ? Python{{}, {}, own_choice_in(host, host.absolute(*word))}
                                  : python_of_script(host, program);
    if (!python.interpreter.empty() || !python.hidden_by.empty()) return python;
  }
  return {};
}

Strings active_interpreters(Host& host) {
  Strings interpreters = {or_else(host.find_program("python3"), host.find_program("python"))};
  for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    const std::string prefix = host.absolute(host.env(variable));
    if (!prefix.empty()) interpreters.push_back(join_path(prefix, "bin/python"));
  }
  if (interpreters[0].empty()) interpreters.erase(interpreters.begin());
  return interpreters;
}

Strings import_path(Host& host, const Python& python) {
  const std::string interpreter = real_interpreter(host, python.interpreter);
  const std::string real = or_else(host.real_path(interpreter), interpreter);
  const std::string version = contains(name_of(real), ".") ? name_of(real) : "";
  const std::string options = option_letters(python.arguments);
  const bool is_isolated = contains(options, "I");
  const auto setting = [&](const char* name) {
    return is_isolated || contains(options, "E") ? std::string() : host.env(name);
  };

  Strings path;
  const std::string beside = is_isolated ? "" : script_dir(host, python.arguments, options);
  if (!beside.empty()) path.push_back(beside);
  for (const std::string& dir : split(setting("PYTHONPATH"), ":"))
    path.push_back(host.absolute(dir));

  const std::string environment = parent_of(parent_of(interpreter));
  if (host.is_file(join_path(environment, "pyvenv.cfg"))) {
    add_site_dirs(host, environment, version, path);
    const std::string shares =
        host.lines(join_path(environment, "pyvenv.cfg"), {"include-system-site-packages"});
    if (!contains(lower(shares), "true")) return path;
  }
  const std::string home = host.absolute(host.env("HOME"));
  const std::string user_base =
      or_else(host.env("PYTHONUSERBASE"), home.empty() ? "" : home + "/.local");
  const bool skips_user =
      is_isolated || contains(options, "s") || !setting("PYTHONNOUSERSITE").empty();
  if (!skips_user && !user_base.empty()) add_site_dirs(host, user_base, version, path);
  const std::string prefix = or_else(setting("PYTHONHOME"), parent_of(parent_of(real)));
  if (prefix == "/usr") add_site_dirs(host, "/usr/local", version, path);
  add_site_dirs(host, prefix, version, path);
  return path;
}

}  // namespace ibdetect
