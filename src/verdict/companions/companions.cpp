#include "model/companions.h"
#include "support/path.h"
#include "verdict/fates.h"
#include "verdict/fixes.h"
#include "verdict/judgement.h"

namespace ibdetect {
namespace {

using Fate = Candidate::Fate;

const char* companion_packages(const Platform& platform, const CompanionInfo& companion) {
  using Family = Platform::Family;
  if (platform.conda || platform.family == Family::other) return "";
  if (platform.family == Family::debian) return companion.debian;
  return platform.family == Family::redhat ? companion.redhat : companion.suse;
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

}  // namespace ibdetect
