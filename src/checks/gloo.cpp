// The check `gloo`: an installed Gloo has the ibverbs transport.
#include "checks/backend/toolkit.h"
#include "checks/fixes.h"
#include "checks/places.h"
#include "checks/survey.h"
#include "support/path.h"
#include "toolchain/elf.h"

namespace ibdetect {

namespace code {
inline constexpr Code gloo_missing{.name = "gloo-missing"};
inline constexpr Code gloo_no_ibverbs{.name = "gloo-no-ibverbs"};
inline constexpr Code gloo_old{.name = "gloo-old"};
}  // namespace code

namespace {

struct GlooFacts {
  std::optional<Gloo> gloo;
  std::string headers_only;  ///< an include directory whose library was not found
  bool complete = true;
};

constexpr const char* gloo_root_variables = "Gloo_DIR Gloo_ROOT";

Strings gloo_library_dirs(Host& host, const Settings& settings, const Compiler& compiler) {
  Strings dirs;
  // A root may be the prefix, or the folder of GlooConfig.cmake a few levels below it.
  std::string root = host.absolute(
      or_else(settings.build.gloo_root,
              or_else(settings.cmake.first(gloo_root_variables), host.env("Gloo_ROOT"))));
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
  const bool library_lacks_it =
      std::ranges::contains(symbols, any_gloo) && !std::ranges::contains(symbols, transport);
  gloo.has_ibverbs = !library_lacks_it && header_version(host, include_dir + "/gloo/config.h",
                                                         {"GLOO_HAVE_TRANSPORT_IBVERBS"}) == "1";
  gloo.has_unbound_buffers =
      gloo.has_ibverbs && host.exists(include_dir + "/gloo/transport/ibverbs/unbound_buffer.h");
  return gloo;
}

/// Takes the first Gloo that has both headers and a library, in the order used for libibverbs.
void probe_gloo(Survey& survey) {
  Host& host = survey.host;
  const Settings& settings = survey.settings;
  const Compiler& compiler = survey.facts.compiler;
  const EvidenceScope evidence(host);
  auto& facts = survey.facts.edit<GlooFacts>();
  const Strings named = named_include_dirs(host, settings);
  for (const std::string& dir : gloo_library_dirs(host, settings, compiler)) {
    std::string library;
    for (const char* name : {"libgloo.a", "libgloo.so"}) {
      const std::string path = join_path(dir, name);
      if (is_library(host, path, compiler.arch)) library = path;
    }
    Strings include_dirs = {join_path(prefix_of(dir), "include")};
    if (!library.empty()) include_dirs.append_range(named);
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

Judgement judge_gloo(const Facts& facts, const Settings& /*settings*/) {
  Judgement judgement;
  const auto& seen = facts.get<GlooFacts>();
  const auto& gloo = seen.gloo;
  if (!seen.complete && !(gloo && gloo->has_ibverbs)) {
    judgement.conclude_unrecorded("the search for Gloo");
  } else if (!gloo) {
    const std::string& headers = seen.headers_only;
    judgement.conclude(Status::fail, code::gloo_missing,
                       headers.empty()
                           ? "no installed Gloo was found"
                           : "Gloo has headers in " + headers + " but no usable library",
                       install_command(facts.platform, Package::gloo) +
                           "  # or add its prefix to CMAKE_PREFIX_PATH");
  } else if (!gloo->has_ibverbs) {
    judgement.conclude(Status::fail, code::gloo_no_ibverbs,
                       gloo->library + " was built without the ibverbs transport",
                       "Rebuild Gloo with the switches that `ib-detect flags gloo` prints.");
  } else {
    judgement.summary = gloo->library + " has the ibverbs transport";
    if (gloo->has_unbound_buffers) return judgement;
    judgement.note(Severity::warning, code::gloo_old,
                   "this Gloo is the older kind: over ibverbs only the class algorithms, such as "
                   "AllreduceRing, work, and gloo::allreduce() and its kin throw",
                   "Use the class algorithms, or a Gloo from May 2025 or later.");
  }
  return judgement;
}

}  // namespace

constinit const CheckInfo gloo_check = {
    .passes_when = "an installed Gloo has the ibverbs transport",
    .role = CheckInfo::Role::if_requested,
    .cmake_variables = {gloo_root_variables},
    .probe = probe_gloo,
    .judge = judge_gloo,
    .describe = [](const Facts& facts, const Settings& /*settings*/,
                   Report& report) { report.gloo = facts.get<GlooFacts>().gloo; },
};

}  // namespace ibdetect
