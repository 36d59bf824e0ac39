#include "checks/cuda/host_compilers.h"

#include "checks/backend/mixed_link.h"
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
    host.start(dry_run_of(as_host_compiler({path})));
  }
  std::vector<HostCompiler> compilers;
  for (const std::string& path : paths) {
    const HostCompiler found =
        read_host_compiler(path, host.run(dry_run_of(as_host_compiler({path}))).err);
    const auto place = std::ranges::find_if(compilers, [&](const HostCompiler& other) {
      return other.is_clang == found.is_clang ? other.major < found.major : other.is_clang;
    });
    if (found.major > 0) compilers.insert(place, found);
  }
  return compilers;
}

}  // namespace ibdetect
