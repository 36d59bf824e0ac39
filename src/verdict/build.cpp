#include "model/companions.h"
#include "support/path.h"
#include "verdict/fixes.h"
#include "verdict/judgement.h"

namespace ibdetect {
namespace {

using Fate = Candidate::Fate;

struct Rejection {
  std::optional<Code> code;  ///< empty for a place that holds nothing to reject
  std::string text;
};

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
  const Code unusable = Code::library_unusable;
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
    case Fate::no_header: return {Code::header_missing, "has no infiniband/verbs.h to go with it"};
    case Fate::bad_header:
      return {Code::header_unusable,
              "has headers in " + tried.include_dir + " that do not compile: " + tried.detail};
    case Fate::mixed_headers:
      return {Code::header_unusable, "has incomplete or hidden headers in " + tried.include_dir +
                                         ": the compiler took " + tried.detail};
    case Fate::lacks_verbs:
      return {Code::link_failed, "is a stub, or older than its headers: it lacks " + tried.detail};
    case Fate::too_old:
      return {Code::library_old,
              tried.detail.empty() ? "is of an unknown release, so it cannot meet the minimum"
                                   : "is release " + tried.detail + ", which is below the minimum"};
    case Fate::lacks_symbols: return {Code::symbol_missing, "does not provide " + tried.detail};
    case Fate::lacks_companion:
      return {Code::companion_missing, "has no usable " + tried.detail + " beside it"};
    case Fate::static_link:
    case Fate::link_failed: break;
  }
  return {Code::link_failed, "does not link: " + tried.detail};
}

/// Whether the candidate is sound, and lost only to something that this caller asked for.
bool is_merely_unsuitable(const Candidate& tried) {
  return tried.fate == Fate::too_old || tried.fate == Fate::lacks_symbols ||
         tried.fate == Fate::lacks_companion;
}

/// A compiler with a sysroot of its own is conda's, and cannot use the system's packages.
bool is_condas(const Compiler& compiler) {
  return contains(name_of(parent_of(compiler.sysroot)), "-conda");
}

/// A distribution keeps one release for its whole life, so its packages are no way to a newer one.
std::string newer_release_fix(const Facts& facts, const Settings& settings) {
  const std::string& minimum = settings.verbs_min_version;
  if (settings.verbs_root.empty() && !facts.compiler.cross &&
      (facts.platform.conda || is_condas(facts.compiler))) {
    return minimum.empty() ? "conda install -c conda-forge --update-specs rdma-core"
                           : "conda install -c conda-forge 'rdma-core>=" + minimum + "'";
  }
  return "Install " +
         (minimum.empty() ? "a newer rdma-core" : "rdma-core " + minimum + " or later") +
         " from conda-forge or from source, and set IBDETECT_VERBS_ROOT to its prefix.";
}

const char* companion_packages(const Platform& platform, const CompanionInfo& companion) {
  using Family = Platform::Family;
  if (platform.conda || platform.family == Family::other) return "";
  if (platform.family == Family::debian) return companion.debian;
  return platform.family == Family::redhat ? companion.redhat : companion.suse;
}

std::string verbs_fix(const Facts& facts, const Settings& settings, const Candidate* tried) {
  if (tried != nullptr && is_merely_unsuitable(*tried)) return newer_release_fix(facts, settings);
  const bool repair = tried != nullptr && tried->fate != Fate::no_header &&
                      tried->fate != Fate::archive && tried->fate != Fate::foreign;
  if (tried != nullptr && tried->fate == Fate::unsafe_path) {
    return "Make a symbolic link with a plain name to that prefix, and set IBDETECT_VERBS_ROOT to "
           "it.";
  }
  if (tried != nullptr && tried->fate == Fate::static_link) {
    return "Take -static out of the linker flags: libibverbs loads its providers at run time.";
  }
  if (!settings.sysroot.empty() && !facts.platform.conda) {
    return "Add rdma-core's library and headers for " + facts.compiler.arch + " to the sysroot " +
           settings.sysroot + ".";
  }
  if (facts.compiler.cross) {
    return "Set IBDETECT_SYSROOT or IBDETECT_VERBS_ROOT to a tree with rdma-core for " +
           facts.compiler.arch + ".";
  }
  Platform platform = facts.platform;
  const bool is_system = tried != nullptr && is_system_library(tried->library);
  platform.conda = (platform.conda && !(is_system && repair)) || is_condas(facts.compiler);
  std::string command = install_command(platform, Package::verbs_dev, repair && is_system);
  if (!settings.verbs_root.empty())
    command += "  # then correct or unset --verbs-root (IBDETECT_VERBS_ROOT)";
  return command;
}

void report_obstacle(const Facts& facts, const Settings& settings, Judgement& judgement) {
  const std::string compiler = "the compiler '" + facts.compiler.asked + "' ";
  switch (facts.build.obstacle) {
    case BuildFacts::Obstacle::none: return;
    case BuildFacts::Obstacle::no_evidence:
      return judgement.conclude_unrecorded("part of the search for libibverbs");
    case BuildFacts::Obstacle::no_compiler:
      return judgement.conclude(Status::unknown, Code::compiler_missing,
                                compiler + "was not found, so nothing could be link-tested",
                                install_command(facts.platform, Package::compiler) +
                                    "  # or name a compiler with --compiler");
    case BuildFacts::Obstacle::compiler_timeout:
      return judgement.conclude(Status::unknown, Code::compiler_failed,
                                compiler + timeout_text(settings),
                                "Raise --timeout (IBDETECT_TIMEOUT), or name another --compiler.");
    case BuildFacts::Obstacle::compiler_failed:
      return judgement.conclude(
          Status::unknown, Code::compiler_failed,
          compiler + "could not run the link test: " + facts.build.obstacle_detail,
          "Check the compiler, its flags and the space in TMPDIR, or name another --compiler.");
  }
}

void report_no_library(const Facts& facts, const Settings& settings, Judgement& judgement) {
  const std::string& sysroot = facts.compiler.sysroot;
  std::string cause = "libibverbs was not found";
  if (!settings.verbs_root.empty()) {
    cause += " under " + settings.verbs_root;
  } else if (!sysroot.empty()) {
    cause += " for a compiler whose sysroot is " + sysroot;
  }
  if (!facts.build.stray_header.empty()) cause += ", only " + facts.build.stray_header;
  judgement.report(judgement.status == Status::pass, Severity::warning, Code::library_missing,
                   cause, verbs_fix(facts, settings, nullptr));
}

/// The advice is for the installation that was chosen, since the companion must come from there.
std::string companion_fix(const Facts& facts, const Settings& settings, const Candidate& tried,
                          const CompanionInfo& info, bool repair) {
  const std::string verbs = facts.build.verbs.value_or(Verbs{}).library;
  Platform platform = facts.platform;
  platform.conda = tried.source == Source::conda_prefix;
  if (platform.conda || (is_system_library(verbs) && platform.family != Platform::Family::other)) {
    return std::string(
        trim(install_command(platform, Package::verbs_dev, repair || platform.conda) + " " +
             companion_packages(platform, info)));
  }
  return std::string(repair ? "Reinstall " : "Install ") + info.library + " and " + info.header +
         " from the same rdma-core as " + verbs + ", or set IBDETECT_VERBS_ROOT to " +
         (settings.verbs_root.empty() ? "a" : "another") + " prefix that has them.";
}

Judgement judge_companion(const CompanionInfo& info, const Facts& facts, const Settings& settings) {
  const BuildFacts& build = facts.build;
  const std::string name = info.library;
  if (!build.verbs) {
    const bool is_known = build.obstacle == BuildFacts::Obstacle::none;
    return {is_known ? Status::fail : Status::unknown, name + " needs a libibverbs that links", {}};
  }
  Judgement judgement;
  const auto found = build.companions.find(info.check);
  if (found == build.companions.end()) {
    judgement.conclude_unrecorded("the search for " + name);
    return judgement;
  }
  const Candidate& tried = found->second;
  const bool is_missing = tried.fate == Fate::empty_dir || tried.fate == Fate::no_header;
  std::string cause = tried.library + " " + describe_fate(tried).text;
  if (tried.fate == Fate::empty_dir)
    cause = "there is no " + name + " beside " + build.verbs->library;
  if (tried.fate == Fate::no_header)
    cause = tried.library + " has no " + info.header + " in " + tried.include_dir;
  if (tried.fate == Fate::chosen) {
    judgement.summary = name + " links (" + tried.library + ")";
  } else if (tried.fate == Fate::not_judged) {
    judgement.conclude(Status::unknown, Code::compiler_failed, cause + ": " + tried.detail,
                       "Check the space in TMPDIR, or raise --timeout (IBDETECT_TIMEOUT).");
  } else {
    if (!build.no_better_installation) cause += ", and a later installation could not be tested";
    judgement.conclude(build.no_better_installation ? Status::fail : Status::unknown,
                       is_missing ? Code::companion_missing : Code::companion_unusable, cause,
                       companion_fix(facts, settings, tried, info, !is_missing));
  }
  return judgement;
}

}  // namespace

#define IBDETECT_COMPANION(name, ...)                                     \
  Judgement judge_##name(const Facts& facts, const Settings& settings) {  \
    return judge_companion(companion_info(Check::name), facts, settings); \
  }
#include "ibdetect/checks.def"

std::map<Check, Part> list_companions(const BuildFacts& build) {
  std::map<Check, Part> parts;
  for (const auto& [check, tried] : build.companions) {
    if (build.verbs && tried.fate == Fate::chosen)
      parts[check] = {build.verbs->version, tried.include_dir, tried.library};
  }
  return parts;
}

Judgement judge_build(const Facts& facts, const Settings& settings) {
  const BuildFacts& build = facts.build;
  Judgement judgement;
  report_obstacle(facts, settings, judgement);
  const bool decisive = !build.verbs && judgement.status == Status::pass;
  bool any_library = false;
  for (const Candidate& tried : build.candidates) {
    const Rejection rejection = describe_fate(tried);
    any_library = any_library || rejection.code.has_value() || !tried.include_dir.empty();
    // With a broken compiler, a failed test is not the candidate's fault.
    const bool doubtful = judgement.status == Status::unknown && !tried.include_dir.empty();
    if (!rejection.code || doubtful) continue;
    std::string cause = tried.library + " " + rejection.text;
    if (tried.fate == Fate::too_old) cause += " of " + settings.verbs_min_version;
    if (build.verbs && is_merely_unsuitable(tried)) {
      judgement.note(
          Severity::info, *rejection.code, "passed over: " + cause,
          "Keep " + tried.include_dir +
              " off your include path, where it would hide the headers that were chosen.");
    } else if (build.verbs) {
      judgement.note(
          Severity::warning, *rejection.code, "passed over: " + cause,
          "Repair that copy, or take it out of the search (" + source_name(tried.source) + ").");
    } else {
      judgement.report(decisive, Severity::warning, *rejection.code, cause,
                       verbs_fix(facts, settings, &tried));
    }
  }
  if (build.verbs) {
    const std::string& version = build.verbs->version;
    judgement.summary = "libibverbs " + (version.empty() ? "" : version + " ") + "links (" +
                        build.verbs->library + ")";
  } else if (!any_library && build.obstacle != BuildFacts::Obstacle::no_evidence) {
    report_no_library(facts, settings, judgement);
  }
  return judgement;
}

std::vector<SearchStep> describe_search(const BuildFacts& build) {
  std::vector<SearchStep> steps;
  steps.reserve(build.candidates.size());
  for (const Candidate& tried : build.candidates) {
    steps.push_back({source_name(tried.source), tried.library, describe_fate(tried).text});
  }
  return steps;
}

}  // namespace ibdetect
