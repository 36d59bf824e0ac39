#include "support/path.h"

#include "support/text.h"

namespace ibdetect {

std::string join_path(std::string_view directory, std::string_view name) {
  if (directory.ends_with('/')) directory.remove_suffix(1);
  if (name.starts_with('/')) name.remove_prefix(1);
  return std::string(directory).append("/").append(name);
}

std::string parent_of(std::string_view path) {
  const std::size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return {};
  return std::string(path.substr(0, slash == 0 ? 1 : slash));
}

std::string name_of(std::string_view path) { return std::string(path.substr(path.rfind('/') + 1)); }

std::string tidy_path(std::string_view path) {
  std::string result;
  for (const std::string& part : split(path, "/")) {
    if (part != ".") result.append("/").append(part);
  }
  return or_else(result, "/");
}

bool is_within(std::string_view path, std::string_view directory) {
  return path == directory || path.starts_with(join_path(directory, ""));
}

std::string prefix_of(std::string_view library_dir) {
  const std::string name = name_of(library_dir);
  std::string parent = parent_of(library_dir);
  if (name == "lib" || name == "lib64" || name == "lib32") return parent;
  return name_of(parent) == "lib" && name.contains("-linux") ? parent_of(parent) : std::string();
}

bool is_system_library(std::string_view path) {
  const std::string prefix = prefix_of(parent_of(path));
  return prefix == "/usr" || prefix == "/";
}

bool cmake_can_carry(std::string_view path) {
  // Make and Ninja stumble over | : $( and a tab, and the linker's run path over , and :.
  constexpr std::string_view barred(";,:|\\\t\n\r\0", 9);
  return path.find_first_of(barred) == std::string_view::npos && !path.contains("$<") &&
         !path.contains("$(") && std::ranges::count(path, '[') == std::ranges::count(path, ']');
}

}  // namespace ibdetect
