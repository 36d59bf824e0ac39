#include "checks/pytorch/python.h"

#include "support/path.h"

namespace ibdetect {
namespace {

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

/// The options before the script, run together: "-s -u train.py" gives "su".
std::string option_letters(const Strings& arguments) {
  std::string letters;
  for (const std::string& word : arguments) {
    if (!word.starts_with('-') || word.starts_with("--")) break;
    letters += word.substr(1, word.find_first_of("cmWX"));
  }
  return letters;
}

/// Python looks first beside its script, or in the working folder if it has no script.
std::string script_dir(Host& host, const Strings& arguments, const std::string& options) {
  const auto script = std::ranges::find_if(
      arguments, [](const std::string& word) { return !word.starts_with('-'); });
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
      if (!name.ends_with(".pth")) continue;
      for (const std::string& line : split(host.value(join_path(dir, name)), "\r\n")) {
        if (line.starts_with('#') || line.starts_with("import")) continue;
        add_once(path, host.absolute(line.starts_with('/') ? line : join_path(dir, line)));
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

Strings active_interpreters(Host& host) {
  Strings interpreters = {or_else(host.find_program("python3"), host.find_program("python"))};
  for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    const std::string prefix = host.absolute(host.env(variable));
    if (!prefix.empty()) interpreters.push_back(join_path(prefix, "bin/python"));
  }
  if (interpreters[0].empty()) interpreters.erase(interpreters.begin());
  return interpreters;
}

std::string real_interpreter(Host& host, const std::string& interpreter) {
  if (name_of(parent_of(interpreter)) != "shims") return interpreter;
  std::string chosen = pyenv_choice(host, interpreter);
  if (!chosen.empty()) return chosen;
  const Strings argv = {interpreter, "-S", "-c", "import sys; print(sys.executable)"};
  const Process& run = host.run({"python " + interpreter, argv});
  return run.succeeded() ? std::string(trim(run.out)) : interpreter;
}

Strings import_path(Host& host, const Python& python) {
  const std::string interpreter = real_interpreter(host, python.interpreter);
  const std::string real = or_else(host.real_path(interpreter), interpreter);
  const std::string version = name_of(real).contains('.') ? name_of(real) : "";
  const std::string options = option_letters(python.arguments);
  const bool is_isolated = options.contains('I');
  const auto setting = [&](const char* name) {
    return is_isolated || options.contains('E') ? std::string() : host.env(name);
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
    if (!lower(shares).contains("true")) return path;
  }
  const std::string home = host.absolute(host.env("HOME"));
  const std::string user_base =
      or_else(host.env("PYTHONUSERBASE"), home.empty() ? "" : home + "/.local");
  const bool skips_user =
      is_isolated || options.contains('s') || !setting("PYTHONNOUSERSITE").empty();
  if (!skips_user && !user_base.empty()) add_site_dirs(host, user_base, version, path);
  const std::string prefix = or_else(setting("PYTHONHOME"), parent_of(parent_of(real)));
  if (prefix == "/usr") add_site_dirs(host, "/usr/local", version, path);
  add_site_dirs(host, prefix, version, path);
  return path;
}

}  // namespace ibdetect
