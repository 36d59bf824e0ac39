#include "checks/places.h"

#include "support/path.h"

namespace ibdetect {
namespace {

Strings from_build_and_env(Host& host, const Strings& given, const Strings& variables) {
  Strings dirs;
  for (const std::string& dir : given) {
    if (!dir.empty()) dirs.push_back(host.absolute(dir));
  }
  for (const std::string& variable : variables) dirs.append_range(host.path_list(variable));
  return dirs;
}

void add_places(std::vector<Place>& places, Source source, const Strings& dirs) {
  for (const std::string& dir : dirs) places.push_back({source, dir});
}

}  // namespace

Strings cmake_prefixes(Host& host, const Settings& settings, const Compiler& compiler) {
  Strings prefixes;
  for (const auto& prefix :
       from_build_and_env(host, settings.build.prefixes, {"CMAKE_PREFIX_PATH"})) {
    // As in CMake, a prefix is tried inside the sysroot first.
    if (!compiler.sysroot.empty() && !is_within(prefix, compiler.sysroot)) {
      const std::string inside = tidy_path(compiler.sysroot + prefix);
      if (host.is_dir(inside)) prefixes.push_back(inside);
    }
    prefixes.push_back(prefix);
  }
  return prefixes;
}

std::string conda_prefix(Host& host, const Compiler& compiler) {
  return compiler.cross ? std::string() : host.absolute(host.env("CONDA_PREFIX"));
}

Strings library_dirs_under(const std::string& prefix, const Strings& multiarch) {
  Strings dirs;
  if (prefix.empty()) return dirs;
  for (const std::string& name : multiarch) dirs.push_back(join_path(prefix, "lib/" + name));
  dirs.append_range(Strings{join_path(prefix, "lib64"), join_path(prefix, "lib")});
  return dirs;
}

Strings system_library_dirs(const std::string& sysroot, const Strings& multiarch) {
  Strings dirs;
  for (const char* prefix : {"/usr/local", "/usr", "/"}) {
    dirs.append_range(library_dirs_under(sysroot + prefix, multiarch));
  }
  return dirs;
}

Strings named_include_dirs(Host& host, const Settings& settings) {
  return from_build_and_env(
      host, settings.build.include_dirs,
      {"CMAKE_INCLUDE_PATH", "CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"});
}

std::vector<Place> named_library_places(Host& host, const Settings& settings,
                                        const Compiler& compiler) {
  std::vector<Place> places;
  for (const std::string& prefix : cmake_prefixes(host, settings, compiler)) {
    add_places(places, Source::cmake_prefix_path, library_dirs_under(prefix, compiler.multiarch));
  }
  add_places(places, Source::cmake_library_path,
             from_build_and_env(host, settings.build.library_dirs, {"CMAKE_LIBRARY_PATH"}));
  if (compiler.cross) return places;
  for (const std::string& dir : host.path_list("LIBRARY_PATH")) {
    const std::string below = join_path(dir, compiler.multiarch.front());  // gcc looks there first
    if (host.is_dir(below)) places.push_back({Source::library_path, below});
    places.push_back({Source::library_path, dir});
  }
  add_places(places, Source::ld_library_path, host.path_list("LD_LIBRARY_PATH"));
  add_places(places, Source::conda_prefix,
             library_dirs_under(conda_prefix(host, compiler), compiler.multiarch));
  return places;
}

std::vector<Place> default_library_places(const Compiler& compiler) {
  std::vector<Place> places;
  add_places(places, Source::compiler, compiler.library_dirs);
  add_places(places, Source::system, system_library_dirs(compiler.sysroot, compiler.multiarch));
  return places;
}

bool is_outside_sysroot(const Compiler& compiler, const std::string& real_path) {
  if (compiler.sysroot.empty() || is_within(real_path, compiler.sysroot)) return false;
  return real_path.starts_with("/lib") || real_path.starts_with("/usr/lib") ||
         real_path.starts_with("/usr/local/lib") || is_within(real_path, "/usr/include");
}

}  // namespace ibdetect
