#include "checks/backend/mixed_link.h"

#include "support/path.h"

namespace ibdetect {
namespace {

/// The file behind the first libstdc++.so in `dirs`. Its name ends in its release.
std::string cxx_runtime_in(Host& host, const Strings& dirs) {
  for (const std::string& dir : dirs) {
    const std::string file = host.real_path(join_path(dir, "libstdc++.so"));
    if (!file.empty()) return name_of(file);
  }
  return {};
}

std::string without_parent_steps(const std::string& path) {
  Strings parts;
  for (const std::string& part : split(tidy_path(path), "/")) {
    if (part != "..") {
      parts.push_back(part);
    } else if (!parts.empty()) {
      parts.pop_back();
    }
  }
  return "/" + join(parts, "/");
}

/// gcc's own folder is named for its release, as in /usr/lib/gcc/x86_64-linux-gnu/12.
int gcc_release_in(const Strings& dirs) {
  for (const std::string& dir : dirs) {
    const auto release = leading_int(name_of(dir));
    if (release && dir.contains("/gcc")) return *release;
  }
  return 0;
}

/// Red Hat's toolsets have a linker script, with no release in its name, for libstdc++.so.
bool has_older_runtime(Host& host, const Strings& dirs, const Strings& others) {
  const std::string one = cxx_runtime_in(host, dirs);
  const std::string other = cxx_runtime_in(host, others);
  const bool has_releases = one.contains(".so.") && other.contains(".so.") && one != other;
  return has_releases ? natural_less(one, other) : gcc_release_in(dirs) < gcc_release_in(others);
}

Strings users_library_dirs(const Compiler& compiler) {
  Strings dirs;
  for (const std::string& flag :
       split(replace_all(join(compiler.command, "\n"), "\n-L\n", "\n-L"), "\n")) {
    if (flag.starts_with("-L")) dirs.push_back(without_parent_steps(flag.substr(2)));
  }
  return dirs;
}

}  // namespace

Compiler as_host_compiler(const Strings& command) {
  Compiler compiler;
  compiler.command = command;
  compiler.cxx_role = "host " + command.at(0);
  return compiler;
}

Strings add_host_dirs(Host& host, const Compiler& host_compiler, const Compiler& project,
                      Strings& link) {
  host.start(dry_run_of(project));
  const Strings hosts = link_dirs_of(host, host_compiler);
  const Strings projects = link_dirs_of(host, project);
  Strings shared;
  for (const std::string& dir : projects) shared.push_back(without_parent_steps(dir));
  Strings own;
  for (const std::string& dir : hosts) {
    const std::string plain = without_parent_steps(dir);
    if (!std::ranges::contains(shared, plain)) add_once(own, plain);
  }
  const bool is_older = has_older_runtime(host, hosts, projects);
  const Strings users = users_library_dirs(host_compiler);
  Strings excluded;
  for (const std::string& dir : own) {
    const bool is_wanted =
        std::ranges::contains(users, dir) && host.list(dir, "libstdc++.").empty();
    is_older && !is_wanted ? excluded.push_back(dir) : link.push_back("-L" + dir);
  }
  return excluded;
}

}  // namespace ibdetect
