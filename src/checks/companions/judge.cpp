#include "checks/build/fates.h"
#include "checks/companions/search.h"
#include "checks/fixes.h"
#include "support/path.h"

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
  if (tried.fate == Fate::replaced) return replacement_fix;
  const std::string verbs = facts.get<BuildFacts>().verbs.value_or(Verbs{}).library;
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

Judgement judge_companion(Check check, const Facts& facts, const Settings& settings) {
  const CompanionInfo& info = *info_of(check).companion;
  const auto& build = facts.get<BuildFacts>();
  const std::string name = info.library;
  if (!build.verbs) {
    const bool is_known = build.obstacle == BuildFacts::Obstacle::none;
    return {is_known ? Status::fail : Status::unknown, name + " needs a libibverbs that links", {}};
  }
  Judgement judgement;
  const auto found = build.companions.find(check);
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
    judgement.conclude(Status::unknown, code::compiler_failed, cause + ": " + tried.detail,
                       "Check the space in TMPDIR, or raise --timeout (IBDETECT_TIMEOUT).");
  } else {
    if (!build.no_better_installation) cause += ", and a later installation could not be tested";
    judgement.conclude(build.no_better_installation ? Status::fail : Status::unknown,
                       is_missing ? code::companion_missing : code::companion_unusable, cause,
                       companion_fix(facts, settings, tried, info, !is_missing));
  }
  return judgement;
}

void describe_companion(Check check, const Facts& facts, Report& report) {
  const auto& build = facts.get<BuildFacts>();
  const auto tried = build.companions.find(check);
  if (build.verbs && tried != build.companions.end() && tried->second.fate == Fate::chosen)
    report.companions[check] = {build.verbs->version, tried->second.include_dir,
                                tried->second.library};
}

template <Check check>
constexpr CheckInfo companion_check(const CompanionInfo& info) noexcept {
  return {
      .passes_when = "that library and its header link, from the same installation as libibverbs",
      .needs = Check::build,
      .is_slow = true,
      .companion = &info,
      // The search tests the companions, since they can decide which installation it chooses.
      .probe = [](Survey& survey) { survey.probe(Check::build); },
      .judge = [](const Facts& facts,
                  const Settings& settings) { return judge_companion(check, facts, settings); },
      .describe = [](const Facts& facts, const Settings& /*settings*/,
                     Report& report) { describe_companion(check, facts, report); },
  };
}

}  // namespace

constexpr CompanionInfo rdmacm_info = {.library = "librdmacm",
                                       .header = "rdma/rdma_cma.h",
                                       .further_headers = "rdma/rdma_verbs.h rdma/rsocket.h",
                                       .function = "rdma_create_event_channel",
                                       .prefixes = "rdma_",
                                       .debian = "librdmacm-dev librdmacm1",
                                       .redhat = "librdmacm",
                                       .suse = "librdmacm1"};
constinit const CheckInfo rdmacm_check = companion_check<Check::rdmacm>(rdmacm_info);

constexpr CompanionInfo mlx5_info = {.library = "libmlx5",
                                     .header = "infiniband/mlx5dv.h",
                                     .function = "mlx5dv_query_device",
                                     .prefixes = "mlx5dv_ mlx5_ devx_ __devx_",
                                     .debian = "ibverbs-providers",
                                     .redhat = "libibverbs",
                                     .suse = "libmlx5-1"};
constinit const CheckInfo mlx5_check = companion_check<Check::mlx5>(mlx5_info);

constexpr CompanionInfo efa_info = {.library = "libefa",
                                    .header = "infiniband/efadv.h",
                                    .function = "efadv_create_driver_qp",
                                    .prefixes = "efadv_",
                                    .debian = "ibverbs-providers",
                                    .redhat = "libibverbs",
                                    .suse = "libefa1"};
constinit const CheckInfo efa_check = companion_check<Check::efa>(efa_info);

constexpr CompanionInfo umad_info = {
    .library = "libibumad",
    .header = "infiniband/umad.h",
    .further_headers =
        "infiniband/umad_cm.h infiniband/umad_sa.h infiniband/umad_sa_mcm.h "
        "infiniband/umad_sm.h infiniband/umad_str.h",
    .function = "umad_init",
    .prefixes = "umad_ ib_user_mad",
    .debian = "libibumad-dev libibumad3",
    .redhat = "libibumad",
    .suse = "libibumad3"};
constinit const CheckInfo umad_check = companion_check<Check::umad>(umad_info);

}  // namespace ibdetect
