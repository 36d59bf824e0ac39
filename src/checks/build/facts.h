#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "host/host.h"
#include "ibdetect/report.h"

// What the probes saw of the compiler, and of the files that the linker sees.
namespace ibdetect {

/// What led the search to a folder.
enum class Source {
  given_root,
  cmake_prefix_path,
  cmake_library_path,
  library_path,
  ld_library_path,
  conda_prefix,
  pkg_config,
  compiler,
  system,
};

struct Candidate {
  enum class Fate {
    chosen,
    empty_dir,
    no_dir,
    outside_sysroot,
    unreadable_dir,
    unreadable,
    dangling,
    not_a_file,
    archive,
    stub_dir,
    unsafe_path,
    foreign,
    damaged,
    no_header,
    bad_header,
    mixed_headers,
    lacks_verbs,
    static_link,
    lacks_providers,
    link_failed,
    too_old,          ///< the detail is its release, which may be unknown and so empty
    lacks_symbols,    ///< the detail names them
    lacks_companion,  ///< one that is required; the detail names it
    replaced,         ///< by the loader; the detail names the file, and what that lacks
    not_judged,
  };
  Source source = Source::system;
  std::string library;  ///< the directory, where it holds no library
  std::string include_dir;
  Fate fate = Fate::not_judged;
  std::string detail;
  Strings further_libraries = {};  ///< as in Verbs
  Strings link_options = {};

  /// False for a folder in which no libibverbs was seen.
  [[nodiscard]] bool is_library() const {
    return fate != Fate::empty_dir && fate != Fate::no_dir && fate != Fate::outside_sysroot &&
           fate != Fate::unreadable_dir;
  }
};

struct BuildFacts {
  enum class Obstacle { none, no_compiler, compiler_failed, compiler_timeout, no_evidence };
  Obstacle obstacle = Obstacle::none;  ///< what kept the search from an answer
  std::string obstacle_detail;
  std::vector<Candidate> candidates;  ///< in search order
  std::optional<Verbs> verbs;
  std::string real_library;
  int symbol_node = 0;                    ///< N of the library's newest IBVERBS_1.N
  std::string stray_header;               ///< a verbs.h that was seen though no library was
  std::map<Check, Candidate> companions;  ///< those asked for and recorded
  /// The file in LD_LIBRARY_PATH that the link recipe keeps the loader from, and what it lacks.
  std::string beaten_replacement;
  /// False if the search for an installation with every required companion could not finish.
  bool no_better_installation = true;
};

}  // namespace ibdetect
