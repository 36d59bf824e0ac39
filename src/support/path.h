#pragma once

#include <string>
#include <string_view>

// Paths as text. Nothing here looks at a file system.
namespace ibdetect {

std::string join_path(std::string_view directory, std::string_view name);
std::string parent_of(std::string_view path);
std::string name_of(std::string_view path);
/// An absolute path without ".", doubled or trailing slashes. ".." stays: links decide what it is.
std::string tidy_path(std::string_view path);
/// True if `path` is `directory` or lies below it.
bool is_within(std::string_view path, std::string_view directory);
/// P for P/lib, P/lib64 and P/lib/<multiarch>; empty for any other directory.
std::string prefix_of(std::string_view library_dir);
/// True for a file in a library directory of /usr or /, which every tool searches by itself.
bool is_system_library(std::string_view path);

/// Whether a path survives a CMake list, the build files that CMake writes, and a line of `flags`.
bool cmake_can_carry(std::string_view path);
inline constexpr const char* what_cmake_cannot_carry =
    R"(one of ; , : | \ $< $(, a tab, a line break or an unmatched bracket)";

}  // namespace ibdetect
