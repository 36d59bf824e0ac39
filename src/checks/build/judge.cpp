#include "checks/build/archives.h"
#include "checks/build/build.h"
#include "checks/build/fates.h"
#include "checks/fixes.h"
#include "support/path.h"

namespace ibdetect {
namespace {

using Fate = Candidate::Fate;

/// Whether the candidate is sound, and lost only to something that this caller asked for.
bool is_merely_unsuitable(const Candidate& tried) {
  return tried.fate == Fate::too_old || tried.fate == Fate::lacks_symbols ||
         tried.fate == Fate::lacks_companion;
}

/// A compiler with a sysroot of its own is conda's, and cannot use the system's packages.
bool is_condas(const Compiler& compiler) {
  return name_of(parent_of(compiler.sysroot)).contains("-conda");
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

std::string verbs_fix(const Facts& facts, const Settings& settings, const Candidate* tried) {
  if (tried != nullptr && is_merely_unsuitable(*tried)) return newer_release_fix(facts, settings);
  const bool repair = tried != nullptr && tried->fate != Fate::no_header &&
                      tried->fate != Fate::archive && tried->fate != Fate::foreign;
  if (tried != nullptr && tried->fate == Fate::unsafe_path) {
    return "Make a symbolic link with a plain name to that prefix, and set IBDETECT_VERBS_ROOT to "
           "it.";
  }
  if (tried != nullptr && tried->fate == Fate::replaced) return replacement_fix;
  if (tried != nullptr && tried->fate == Fate::archive && links_statically(facts.compiler))
    return "Take -static out of the flags, or use the CMake package or `ib-detect configure`.";
  if (tried != nullptr &&
      (tried->fate == Fate::static_link || tried->fate == Fate::lacks_providers)) {
    return "A static program needs -static in its flags, and libibverbs.a with its providers and "
           "libibverbs.pc. Build rdma-core with -DENABLE_STATIC=1, or link dynamically.";
  }
  if (!settings.sysroot.empty() && !facts.platform.conda) {
    return "Add rdma-core's library and headers for " + facts.compiler.arch + " to the sysroot " +
           settings.sysroot + ".";
  }
  if (facts.compiler.cross) {
    return "Set IBDETECT_SYSROOT or IBDETECT_VERBS_ROOT to a tree with rdma-core for " +
           facts.compiler.arch + ".";
  }
  if (tried == nullptr && !settings.verbs_root.empty())
    return "Correct or unset --verbs-root (IBDETECT_VERBS_ROOT), or install rdma-core there.";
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
  switch (facts.get<BuildFacts>().obstacle) {
    case BuildFacts::Obstacle::none: return;
    case BuildFacts::Obstacle::no_evidence:
      return judgement.conclude_unrecorded("part of the search for libibverbs");
    case BuildFacts::Obstacle::no_compiler:
      return judgement.conclude(Status::unknown, code::compiler_missing,
                                compiler + "was not found, so nothing could be link-tested",
                                install_command(facts.platform, Package::compiler) +
                                    "  # or name a compiler with --compiler");
    case BuildFacts::Obstacle::compiler_timeout:
      return judgement.conclude(Status::unknown, code::compiler_failed,
                                compiler + timeout_text(settings.seconds()),
                                "Raise --timeout (IBDETECT_TIMEOUT), or name another --compiler.");
    case BuildFacts::Obstacle::compiler_failed:
      return judgement.conclude(
          Status::unknown, code::compiler_failed,
          compiler + "could not run the link test: " + facts.get<BuildFacts>().obstacle_detail,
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
  if (!facts.get<BuildFacts>().stray_header.empty())
    cause += ", only " + facts.get<BuildFacts>().stray_header;
  judgement.report(judgement.status == Status::pass, Severity::warning, code::library_missing,
                   cause, verbs_fix(facts, settings, nullptr));
}

void report_run_path(const BuildFacts& build, const Verbs& verbs, Judgement& judgement) {
  judgement.summary += ", with a run path that comes before LD_LIBRARY_PATH";
  judgement.note(Severity::warning, code::link_options_needed,
                 "under LD_LIBRARY_PATH the loader takes " + build.beaten_replacement +
                     ", unless the program has an RPATH",
                 "Link with " + join(verbs.link_options, " ") + " -Wl,-rpath," +
                     shell_word(verbs.run_path) +
                     ", as the CMake package and `ib-detect configure` do.");
}

}  // namespace

Judgement judge_build(const Facts& facts, const Settings& settings) {
  const auto& build = facts.get<BuildFacts>();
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
    } else if (build.verbs && tried.fate != Fate::replaced && tried.fate != Fate::static_link) {
      judgement.note(
          Severity::warning, *rejection.code, "passed over: " + cause,
          "Repair that copy, or take it out of the search (" + source_name(tried.source) + ").");
    } else if (build.verbs) {
      judgement.note(Severity::warning, *rejection.code, "passed over: " + cause,
                     verbs_fix(facts, settings, &tried));
    } else {
      judgement.report(decisive, Severity::warning, *rejection.code, cause,
                       verbs_fix(facts, settings, &tried));
    }
  }
  if (build.verbs) {
    const std::string& version = build.verbs->version;
    judgement.summary = "libibverbs " + (version.empty() ? "" : version + " ") + "links (" +
                        build.verbs->library + ")";
    if (!build.beaten_replacement.empty()) report_run_path(build, *build.verbs, judgement);
  } else if (!any_library && build.obstacle != BuildFacts::Obstacle::no_evidence) {
    report_no_library(facts, settings, judgement);
  }
  return judgement;
}

void describe_build(const Facts& facts, const Settings& /*settings*/, Report& report) {
  if (report.passed(Check::build)) report.verbs = facts.get<BuildFacts>().verbs;
  for (const Candidate& tried : facts.get<BuildFacts>().candidates)
    report.search.push_back({source_name(tried.source), tried.library, describe_fate(tried).text});
}

}  // namespace ibdetect
