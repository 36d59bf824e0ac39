

#include "probe/backends/toolkit.h"
#include "probe/elf.h"
#include "probe/places.h"
#include "probe/survey.h"
#include "support/path.h"

namespace ibdetect {
namespace {

Strings gloo_library_dirs(Host& host, const Settings& settings, const Compiler& compiler) {
  Strings dirs;
  // A root may be the prefix, or the folder of GlooConfig.cmake a few levels below it.
  std::string root = host.absolute(or_else(settings.build.gloo_root, host.env("Gloo_ROOT")));
  if (!root.empty()) {
    const std::size_t cmake_dir = root.rfind("/cmake/");
    if (cmake_dir != std::string::npos && lower(name_of(root)) == "gloo") {
      root.erase(cmake_dir);
      root = or_else(prefix_of(root), parent_of(root));
    }
    return library_dirs_under(root, compiler.multiarch);
  }
  for (const auto& places :
       {named_library_places(host, settings, compiler), default_library_places(compiler)}) {
    for (const Place& place : places) {
      if (!is_outside_sysroot(compiler, place.dir)) dirs.push_back(place.dir);
    }
  }
  return dirs;
}

Gloo describe_gloo(Host& host, const std::string& include_dir, const std::string& library) {
  Gloo gloo{include_dir, library, false, false};
  const std::string any_gloo = "_ZN4gloo";
  const std::string transport = "_ZN4gloo9transport7ibverbs12CreateDevice";
  const Strings symbols = host.search(library, {any_gloo, transport});
  const bool library_lacks_it = has(symbols, any_gloo) && !has(symbols, transport);
  gloo.has_ibverbs = !library_lacks_it && header_version(host, include_dir + "/gloo/config.h",
                                                         {"GLOO_HAVE_TRANSPORT_IBVERBS"}) == "1";
  gloo.has_unbound_buffers =
      gloo.has_ibverbs && host.exists(include_dir + "/gloo/transport/ibverbs/unbound_buffer.h");
  return gloo;
}

}  // namespace

/// Takes the first Gloo that has both headers and a library, in the order used for libibverbs.
void probe_gloo(Survey& survey) {
  Host& host = survey.host;
  const Settings& settings = survey.settings;
  const Compiler& compiler = survey.facts.compiler;
  const EvidenceScope evidence(host);
  GlooFacts& facts = survey.facts.gloo;
  const Strings named = named_include_dirs(host, settings);
  for (const std::string& dir : gloo_library_dirs(host, settings, compiler)) {
    std::string library;
    for (const char* name : {"libgloo.a", "libgloo.so"}) {
      const std::string path = join_path(dir, name);
      if (is_library(host, path, compiler.arch)) library = path;
    }
    Strings include_dirs = {join_path(prefix_of(dir), "include")};
    if (!library.empty()) append(include_dirs, named);
    const std::string include_dir = dir_holding(host, include_dirs, "gloo/config.h");
    if (include_dir.empty()) continue;
    if (!library.empty()) {
      facts.gloo = describe_gloo(host, include_dir, library);
      break;
    }
    facts.headers_only = or_else(facts.headers_only, include_dir);
  }
  facts.complete = evidence.is_complete();
}

}  // namespace ibdetect
