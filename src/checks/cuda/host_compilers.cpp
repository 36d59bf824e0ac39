#include "checks/cuda/host_compilers.h"

#include "support/path.h"

namespace ibdetect {
namespace {

/// Whether the name is `stem`, alone or with a release as in g++-12.
bool is_release_of(std::string_view name, std::string_view stem) {
  name.remove_prefix(stem.size());
  return name.empty() || name.find_first_not_of("-.0123456789") == std::string_view::npos;
}

Strings cxx_programs(Host& host, const Compiler& project) {
  Strings dirs = host.path_list("PATH");
  for (const char* family : {"gcc-toolset-", "devtoolset-"}) {
    for (const std::string& toolset : host.newest_first("/opt/rh", family))
      dirs.push_back(toolset + "/root/usr/bin");
  }
  Strings paths;
  for (const std::string& dir : dirs) {
    for (const std::string& stem :
         Strings{"g++", "clang++", project.arch + "-conda-linux-gnu-g++"}) {
      for (const std::string& name : host.list(dir, stem)) {
        if (is_release_of(name, stem)) paths.push_back(join_path(dir, name));
      }
    }
  }
  if (!project.command.empty()) paths.push_back(project.command[0]);  // it may be a cross compiler
  return paths;
}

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

}  // namespace

HostCompiler read_host_compiler(const std::string& path, std::string_view banner) {
  const bool is_clang = banner.contains("clang version");
  return {path, is_clang,
          leading_int(after(banner, is_clang ? "clang version" : "gcc version")).value_or(0)};
}

int newest_allowed(Host& host, const std::string& config_header, bool is_clang) {
  const char* condition = is_clang ? "__clang_major__ >= " : "__GNUC__ > ";
  int limit = 0;
  for (const std::string& line :
       split(host.lines(config_header, {"__GNUC__", "__clang_major__"}), "\n")) {
    if (line.starts_with("#if")) limit = leading_int(after(line, condition)).value_or(limit);
  }
  return is_clang ? std::max(limit - 1, 0) : limit;
}

Compiler as_host_compiler(const std::string& path) {
  Compiler compiler;
  compiler.command = {path};
  compiler.cxx_role = "host " + path;
  return compiler;
}

std::vector<HostCompiler> installed_host_compilers(Host& host, const Compiler& project) {
  Strings files;
  Strings paths;
  for (const std::string& path : cxx_programs(host, project)) {
    const std::string file = host.real_path(path);
    if (host.find_program(path).empty() || name_of(file).contains("ccache") ||
        std::ranges::contains(files, file))
      continue;
    files.push_back(file);
    paths.push_back(path);
    host.start(dry_run_of(as_host_compiler(path)));
  }
  std::vector<HostCompiler> compilers;
  for (const std::string& path : paths) {
    const HostCompiler found =
        read_host_compiler(path, host.run(dry_run_of(as_host_compiler(path))).err);
    const auto place = std::ranges::find_if(compilers, [&](const HostCompiler& other) {
      return other.is_clang == found.is_clang ? other.major < found.major : other.is_clang;
    });
    if (found.major > 0) compilers.insert(place, found);
  }
  return compilers;
}

HostLinkDirs host_link_dirs(Host& host, const Compiler& host_compiler, const Compiler& project) {
  const Strings hosts = link_dirs_of(host, host_compiler);
  const Strings projects = link_dirs_of(host, project);
  Strings shared;
  for (const std::string& dir : projects) shared.push_back(without_parent_steps(dir));
  Strings own;
  for (const std::string& dir : hosts) {
    const std::string plain = without_parent_steps(dir);
    if (!std::ranges::contains(shared, plain)) add_once(own, plain);
  }
  // Red Hat's toolsets have a linker script, with no release in its name, for libstdc++.so.
  const std::string theirs = cxx_runtime_in(host, hosts);
  const std::string ours = cxx_runtime_in(host, projects);
  const bool has_releases = theirs.contains(".so.") && ours.contains(".so.") && theirs != ours;
  return {own, has_releases ? natural_less(theirs, ours)
                            : gcc_release_in(hosts) < gcc_release_in(projects)};
}

}  // namespace ibdetect
