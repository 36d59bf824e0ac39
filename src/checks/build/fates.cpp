#include "checks/build/fates.h"

#include "support/path.h"

namespace ibdetect {

std::string source_name(Source source) {
  switch (source) {
    case Source::given_root: return "given root";
    case Source::cmake_prefix_path: return "CMAKE_PREFIX_PATH";
    case Source::cmake_library_path: return "CMAKE_LIBRARY_PATH";
    case Source::library_path: return "LIBRARY_PATH";
    case Source::ld_library_path: return "LD_LIBRARY_PATH";
    case Source::conda_prefix: return "CONDA_PREFIX";
    case Source::pkg_config: return "pkg-config";
    case Source::compiler: return "compiler";
    case Source::system: break;
  }
  return "system";
}

Rejection describe_fate(const Candidate& tried) {
  using Fate = Candidate::Fate;
  const Code unusable = code::library_unusable;
  switch (tried.fate) {
    case Fate::chosen: return {std::nullopt, "links, with the headers in " + tried.include_dir};
    case Fate::empty_dir: return {std::nullopt, "holds no libibverbs"};
    case Fate::no_dir: return {std::nullopt, "does not exist"};
    case Fate::outside_sysroot: return {std::nullopt, "is outside the compiler's sysroot"};
    case Fate::not_judged: return {std::nullopt, "could not be tested"};
    case Fate::unreadable_dir: return {std::nullopt, "cannot be read by this user"};
    case Fate::unreadable: return {unusable, "cannot be read by this user"};
    case Fate::dangling: return {unusable, "is a dangling link to " + tried.detail};
    case Fate::not_a_file: return {unusable, "is not a regular file"};
    case Fate::archive:
      return {unusable, "is a static archive, which links without providers and sees no device"};
    case Fate::stub_dir: return {unusable, "is a stub, which links and cannot run"};
    case Fate::unsafe_path:
      return {unusable,
              std::string("has a path that CMake cannot carry (") + what_cmake_cannot_carry + ")"};
    case Fate::foreign: return {unusable, "is for another architecture: " + tried.detail};
    case Fate::damaged: return {unusable, "is damaged: " + tried.detail};
    case Fate::no_header: return {code::header_missing, "has no infiniband/verbs.h to go with it"};
    case Fate::bad_header:
      return {code::header_unusable,
              "has headers in " + tried.include_dir + " that do not compile: " + tried.detail};
    case Fate::mixed_headers:
      return {code::header_unusable, "has incomplete or hidden headers in " + tried.include_dir +
                                         ": the compiler took " + tried.detail};
    case Fate::lacks_verbs:
      return {code::link_failed, "is a stub, or older than its headers: it lacks " + tried.detail};
    case Fate::too_old:
      return {code::library_old,
              tried.detail.empty() ? "is of an unknown release, so it cannot meet the minimum"
                                   : "is release " + tried.detail + ", which is below the minimum"};
    case Fate::lacks_symbols: return {code::symbol_missing, "does not provide " + tried.detail};
    case Fate::lacks_companion:
      return {code::companion_missing, "has no usable " + tried.detail + " beside it"};
    case Fate::replaced:
      return {code::library_replaced,
              "would not load: under LD_LIBRARY_PATH the loader takes " + tried.detail};
    case Fate::lacks_providers:
      return {unusable,
              "is a static archive whose providers were not found: it lacks " + tried.detail};
    case Fate::static_link:
    case Fate::link_failed: break;
  }
  return {code::link_failed, "does not link: " + tried.detail};
}

}  // namespace ibdetect
