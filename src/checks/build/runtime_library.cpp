#include "checks/build/runtime_library.h"

#include "checks/places.h"
#include "support/path.h"
#include "toolchain/elf.h"

namespace ibdetect {
namespace {

/// A missing number counts as 0, so that 44 and 44.0 are the same release.
bool is_older_release(const std::string& release, const std::string& minimum) {
  const Strings numbers = split(release, ".");
  const Strings least = split(minimum, ".");
  for (std::size_t i = 0; i < least.size(); ++i) {
    const std::uint64_t number = i < numbers.size() ? leading_number(numbers[i]).value_or(0) : 0;
    const std::uint64_t wanted = leading_number(least[i]).value_or(UINT64_MAX);
    if (number != wanted) return number < wanted;
  }
  return false;
}

}  // namespace

LibraryVersion library_version(Host& host, const std::string& library) {
  std::string version = first_version(name_of(host.real_path(library)));
  if (split(version, ".").size() < 3) {
    version = first_version(
        host.lines(join_path(parent_of(library), "pkgconfig/libibverbs.pc"), {"Version:"}));
  }
  const Strings numbers = split(version, ".");
  if (numbers.size() < 3 || numbers[2] == "0") return {};
  return {join(Strings(numbers.begin() + 2, numbers.end()), "."),
          leading_int(numbers[1]).value_or(0)};
}

void check_release(Host& host, const Settings& settings, Candidate& candidate) {
  if (settings.verbs_min_version.empty()) return;
  const std::string release = library_version(host, candidate.library).release;
  if (!release.empty() && !is_older_release(release, settings.verbs_min_version)) return;
  candidate.fate = Candidate::Fate::too_old;
  candidate.detail = release;
}

std::string private_library_dir(const Compiler& compiler, const std::string& library) {
  const std::string dir = parent_of(library);
  const bool in_sysroot = !compiler.sysroot.empty() && is_within(dir, compiler.sysroot);
  return in_sysroot || is_system_library(library) ? "" : dir;
}

Strings loader_env(Host& host, const std::string& dir) {
  if (dir.empty() || dir.find_first_of(":;") != std::string::npos) return {};
  const std::string inherited = host.env("LD_LIBRARY_PATH");
  return {"LD_LIBRARY_PATH=" + inherited + (inherited.empty() ? "" : ":") + dir};
}

RuntimeLibrary probe_runtime_library(Host& host, const std::string& fallback) {
  const EvidenceScope evidence(host);
  const std::string arch = arch_name(host.system("arch"));
  Strings dirs = host.path_list("LD_LIBRARY_PATH");
  const std::size_t from_variable = dirs.size();
  dirs.append_range(system_library_dirs({}, {multiarch_name(arch)}));

  RuntimeLibrary library;
  library.path = fallback;
  for (std::size_t i = 0; i < dirs.size(); ++i) {
    const std::string path = join_path(dirs[i], "libibverbs.so.1");
    if (!host.is_file(path) || is_foreign(host.ask(Query::head, path).text, arch)) continue;
    library.path = path;
    library.from_ld_library_path = i < from_variable;
    break;
  }
  if (!library.path.empty()) {
    const LibraryVersion version = library_version(host, library.path);
    library.real_path = host.real_path(library.path);
    library.version = version.release;
    library.symbol_node = version.symbol_node;
  }
  library.known = evidence.is_complete();
  // The loader's cache also covers the folders that /etc/ld.so.conf adds.
  if (library.path.empty() && !host.search("/etc/ld.so.cache", {"libibverbs.so.1"}).empty())
    library.known = false;
  return library;
}

}  // namespace ibdetect
