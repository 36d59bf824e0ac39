#pragma once

#include "checks/backend/backend.h"

// What the toolkit probes share.
namespace ibdetect {

/// The directories of one installation.
struct Layout {
  Strings include_dirs;
  Strings library_dirs;
  std::string arch;

  void add_prefix(const std::string& prefix, const Strings& multiarch);
};

/// How to find one library and read its version.
struct PartSpec {
  std::string_view name;
  const char* library;  ///< NAME of libNAME.so
  const char* headers;  ///< the first that exists gives the version; separated by spaces
  const char* macros;   ///< for the version's numbers; separated by spaces, with | for variants
};

/// The first of `dirs` that holds `file`, or an empty string.
std::string dir_holding(Host& host, const Strings& dirs, const std::string& file);
/// The numbers that the header defines for `macros`, joined by dots.
std::string header_version(Host& host, const std::string& header, const Strings& macros);
/// Each field is empty where that piece was not found.
Part find_part(Host& host, const Layout& layout, const PartSpec& spec);
/// Adds the part to the toolkit, or to its missing parts.
void add_part(Host& host, const Layout& layout, const PartSpec& spec, Toolkit& toolkit);

/// Notes that the toolkit has the extra, unless `is_there` looks and finds that it does not.
template <class Test>
void add_extra(Host& host, Feature extra, Toolkit& toolkit, const Test& is_there) {
  const EvidenceScope evidence(host);
  if (is_there() || !evidence.is_complete()) toolkit.extras.emplace_back(extra.part);
}

/// A variable that the first snapshots did not record. No answer reads as unset, and leaves no gap
/// in the evidence, so that those snapshots keep their verdicts.
std::string later_variable(Host& host, const std::string& name);

/// Makes `root` the toolkit's if `runtime` and `other_header` are whole. Otherwise notes the root
/// as broken, if it has any piece or the user named it.
bool adopt_root(Host& host, const std::string& root, const Layout& layout, const PartSpec& runtime,
                const std::string& other_header, Toolkit& toolkit);

/// The root that the build system or the first of `variables` names; sets `toolkit.given_by`.
std::string given_root(Host& host, const std::string& from_build, const Strings& variables,
                       Toolkit& toolkit);
/// CMake's prefixes, the prefix of `program` on PATH, then conda's.
Strings likely_roots(Host& host, const Settings& settings, const Compiler& compiler,
                     const std::string& program);

/// The active Python's package folders.
Strings site_packages(Host& host);

/// Whether the file starts as something that a linker for `arch` takes: an ELF file, an archive or
/// a linker script. What a failed copy leaves, such as an empty file or a pointer, does not.
bool is_library(Host& host, const std::string& path, const std::string& arch);

/// A variable of a language, such as CUDA, that an earlier configure run enabled. CMake holds on to
/// those, whatever is set later. Empty if there was no such run.
std::string enabled_language_value(Host& host, const Settings& settings,
                                   const std::string& language, const std::string& variable);

}  // namespace ibdetect
