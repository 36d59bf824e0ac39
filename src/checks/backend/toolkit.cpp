#include "checks/backend/toolkit.h"

#include "checks/places.h"
#include "support/path.h"
#include "toolchain/elf.h"

namespace ibdetect {
namespace {

/// Wheels have no unversioned link, so libNAME.so.N will do.
std::string find_shared_library(Host& host, const Layout& layout, const std::string& name) {
  const std::string file = "lib" + name + ".so";
  for (const std::string& dir : layout.library_dirs) {
    for (const std::string& entry : host.list(dir, file)) {
      std::string path = join_path(dir, entry);
      if (is_library(host, path, layout.arch)) return path;
    }
  }
  return {};
}

}  // namespace

void Layout::add_prefix(const std::string& prefix, const Strings& multiarch) {
  if (prefix.empty()) return;
  include_dirs.push_back(join_path(prefix, "include"));
  library_dirs.append_range(library_dirs_under(prefix, multiarch));
}

std::string dir_holding(Host& host, const Strings& dirs, const std::string& file) {
  for (const std::string& dir : dirs) {
    if (host.is_file(join_path(dir, file))) return dir;
  }
  return {};
}

std::string header_version(Host& host, const std::string& header, const Strings& macros) {
  const Strings lines = split(host.lines(header, split(join(macros, "|"), "|")), "\n");
  Strings numbers;
  for (const std::string& macro : macros) {
    const std::size_t before = numbers.size();
    for (const std::string& line : lines) {
      const Strings words = split(after(line, "#"), " \t()\"");
      const bool is_directive = line.starts_with('#') || line.starts_with("\xef\xbb\xbf#");
      if (!is_directive || words.size() < 3 || words[0] != "define") continue;
      const auto number = leading_int(words[2]);
      if (!number || !std::ranges::contains(split(macro, "|"), words[1])) continue;
      numbers.push_back(std::to_string(*number));
      break;
    }
    if (numbers.size() == before) break;
  }
  return join(numbers, ".");
}

Part find_part(Host& host, const Layout& layout, const PartSpec& spec) {
  Part part;
  for (const std::string& header : split(spec.headers, " ")) {
    part.include_dir = dir_holding(host, layout.include_dirs, header);
    if (part.include_dir.empty()) continue;
    const Strings macros = split(spec.macros, " ");
    if (!macros.empty()) {
      part.version = header_version(host, join_path(part.include_dir, header), macros);
    }
    break;
  }
  part.library = find_shared_library(host, layout, spec.library);
  return part;
}

void add_part(Host& host, const Layout& layout, const PartSpec& spec, Toolkit& toolkit) {
  const Part part = find_part(host, layout, spec);
  const bool no_header = part.include_dir.empty() && *spec.headers != '\0';
  if (!part.include_dir.empty() || !part.library.empty())
    toolkit.backend.parts[std::string(spec.name)] = part;
  if (!no_header && !part.library.empty()) return;
  const bool all_of_it = part.include_dir.empty() && part.library.empty();
  toolkit.missing_parts.push_back(std::string(spec.name) + (all_of_it   ? ""
                                                            : no_header ? " headers"
                                                                        : " library"));
}

std::string later_variable(Host& host, const std::string& name) {
  return host.answer(Query::env, name).text;
}

bool adopt_root(Host& host, const std::string& root, const Layout& layout, const PartSpec& runtime,
                const std::string& other_header, Toolkit& toolkit) {
  const Part part = find_part(host, layout, runtime);
  Strings lacks;
  if (part.include_dir.empty()) lacks.push_back(split(runtime.headers, " ").at(0));
  if (dir_holding(host, layout.include_dirs, other_header).empty()) lacks.push_back(other_header);
  const bool has_no_header = lacks.size() == 2;
  if (part.library.empty()) lacks.push_back("a usable lib" + std::string(runtime.library) + ".so");
  if (lacks.empty()) {
    toolkit.backend.found = true;
    toolkit.backend.root = root;
    toolkit.backend.version = part.version;
    toolkit.backend.parts[std::string(runtime.name)] = part;
    return true;
  }
  if (!has_no_header || !part.library.empty() || !toolkit.given_by.empty()) {
    add_once(toolkit.broken,
             root + (host.is_dir(root) ? " lacks " + join(lacks, ", ") : " is not a folder"));
  }
  return false;
}

std::string given_root(Host& host, const std::string& from_build, const Strings& variables,
                       Toolkit& toolkit) {
  if (!from_build.empty()) {
    toolkit.given_by = "the build's settings";
    return host.absolute(from_build);
  }
  for (const std::string& variable : variables) {
    std::string root = host.absolute(host.env(variable));
    if (root.empty()) continue;
    toolkit.given_by = variable;
    return root;
  }
  return {};
}

Strings likely_roots(Host& host, const Settings& settings, const Compiler& compiler,
                     const std::string& program) {
  Strings roots = cmake_prefixes(host, settings, compiler);
  const std::string path = host.find_program(program);
  if (!path.empty()) {
    roots.push_back(parent_of(parent_of(path)));
    add_once(roots, parent_of(parent_of(host.real_path(path))));
  }
  roots.push_back(conda_prefix(host, compiler));
  std::erase(roots, "");
  return roots;
}

Strings site_packages(Host& host) {
  Strings dirs = host.path_list("PYTHONPATH");
  std::string prefix = host.absolute(or_else(host.env("VIRTUAL_ENV"), host.env("CONDA_PREFIX")));
  Strings prefixes = {prefix};
  if (prefix.empty()) {
    const std::string home = host.absolute(host.env("HOME"));
    prefix = parent_of(parent_of(host.find_program("python3")));
    prefixes = {home.empty() ? "" : join_path(home, ".local"), prefix == "/usr" ? "/usr/local" : "",
                prefix};
  }
  for (const std::string& root : prefixes) {
    if (root.empty()) continue;
    for (const std::string& python : host.newest_first(join_path(root, "lib"), "python3")) {
      dirs.append_range(Strings{python + "/site-packages", python + "/dist-packages"});
    }
  }
  return dirs;
}

bool is_library(Host& host, const std::string& path, const std::string& arch) {
  if (!host.is_file(path)) return false;
  const std::string head = host.ask(Query::head, path).text;
  if (!elf_arch(head).empty()) return !is_foreign(head, arch);
  const Strings openings = {"!<arch>", "!<thin>", "/*", "INPUT", "GROUP", "OUTPUT_FORMAT"};
  return std::ranges::any_of(
      openings, [&](const std::string& opening) { return trim(head).starts_with(opening); });
}

std::string enabled_language_value(Host& host, const Settings& settings,
                                   const std::string& language, const std::string& variable) {
  const std::string dir = settings.cmake.first("CMAKE_PLATFORM_INFO_DIR");
  if (dir.empty()) return {};
  const std::string lines =
      host.lines(join_path(dir, "CMake" + language + "Compiler.cmake"), {variable});
  const std::string_view value = after(lines, "set(" + variable + " \"");
  return std::string(value.substr(0, value.find("\")")));
}

}  // namespace ibdetect
