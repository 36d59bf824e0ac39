#include "host/host.h"

#include <array>

#include "support/path.h"

namespace ibdetect {

const char* to_string(FileKind kind) {
  constexpr std::array names = {"", "dir", "file", "program", "large", "special"};
  return names.at(static_cast<std::size_t>(kind));
}

Answer Host::ask(Query query, const std::string& subject) {
  Answer result = answer(query, subject);
  if (result.outcome == Outcome::failed || result.outcome == Outcome::unrecorded) ++gaps_;
  return result;
}

FileKind Host::kind(const std::string& path) {
  const std::string name = ask(Query::kind, path).text;
  for (const FileKind known : {FileKind::dir, FileKind::file, FileKind::program, FileKind::large}) {
    if (name == to_string(known)) return known;
  }
  return name.empty() ? FileKind::none : FileKind::special;
}

bool Host::is_file(const std::string& path) {
  const FileKind found = kind(path);
  return found == FileKind::file || found == FileKind::program || found == FileKind::large;
}

Strings Host::list(const std::string& dir, const std::string& prefix) {
  return split(ask(Query::list, join_path(dir, prefix + "*")).text, "\n");
}

Strings Host::newest_first(const std::string& dir, const std::string& prefix) {
  Strings paths = list(dir, prefix);
  for (std::string& path : paths) path = join_path(dir, path);
  std::ranges::reverse(paths);
  return paths;
}

std::string Host::value(const std::string& path) {
  return std::string(trim(ask(Query::text, path).text));
}

std::string Host::lines(const std::string& path, const Strings& needles) {
  return ask(Query::lines, join(needles, "|") + " " + path).text;
}

Strings Host::search(const std::string& path, const Strings& needles) {
  return split(ask(Query::search, join(needles, "|") + " " + path).text, "\n");
}

std::string Host::absolute(const std::string& path) {
  if (path.empty()) return {};
  const std::string tidy = tidy_path(path.starts_with('/') ? path : join_path(system("cwd"), path));
  return tidy.contains("/..") ? or_else(real_path(tidy), tidy) : tidy;
}

Strings Host::path_list(const std::string& variable) {
  Strings entries = split(env(variable), variable == "LD_LIBRARY_PATH" ? ":;" : ":");
  for (std::string& entry : entries) entry = absolute(entry);
  return entries;
}

std::string Host::find_program(const std::string& name) {
  const auto runs = [this](const std::string& path) {
    const FileKind found = kind(path);
    return found == FileKind::program || found == FileKind::large;
  };
  if (name.empty()) return {};
  if (name.contains('/')) {
    const std::string path = absolute(name);
    return runs(path) ? path : std::string();
  }
  for (const std::string& dir : split(or_else(env("PATH"), "/usr/bin:/bin"), ":")) {
    std::string path = join_path(absolute(dir), name);
    if (runs(path)) return path;
  }
  return {};
}

}  // namespace ibdetect
