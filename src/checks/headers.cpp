// The check `headers`: libibverbs' headers compile, for a project that loads the library at run
// time.
#include "checks/build/build.h"
#include "checks/build/fates.h"
#include "checks/build/link_test.h"
#include "checks/build/names.h"
#include "checks/build/search.h"
#include "checks/fixes.h"
#include "support/path.h"
#include "toolchain/diagnostics.h"

namespace ibdetect {
namespace {

struct HeaderFacts {
  std::vector<Candidate> tried;  ///< in search order; only the last can be chosen
  bool complete = true;
};

Candidate test_headers(Survey& survey, const Candidate& place) {
  using enum Candidate::Fate;
  Installation headers{.verbs = place, .links = false};
  Candidate& tried = headers.verbs;
  if (!inspect_header(survey.host, tried.include_dir + "/" + verbs_header, tried)) return tried;
  if (survey.settings.build.is_cmake && !cmake_can_carry(tried.include_dir)) {
    tried.fate = unsafe_path;
    return tried;
  }
  const Compiler& compiler = survey.facts.compiler;
  const Process& run = survey.trials.run(
      syntax_trial_of(compiler, tried.include_dir, include_lines({verbs_header})));
  read_link_result(survey.host, compiler, run, tried);
  if (tried.fate == bad_header && !Diagnostics(run, {}).blames_source()) tried.fate = not_judged;
  if (tried.fate == chosen) check_release(survey.host, survey.settings, tried);
  if (tried.fate != chosen) return tried;
  if (const auto failed = check_required_names(survey, headers))
    tried.detail = Diagnostics(*failed, {}).cause();
  if (tried.fate == chosen) probe_optional_names(survey, headers);
  return tried;
}

void probe_headers(Survey& survey) {
  // A program gets one rdma-core, so the headers of a library that was chosen are the answer.
  if (survey.facts.get<BuildFacts>().verbs || survey.facts.compiler.command.empty()) return;
  auto& facts = survey.facts.edit<HeaderFacts>();
  const EvidenceScope evidence(survey.host);
  for (const Candidate& place : verbs_search(survey).header_candidates()) {
    const Candidate::Fate fate = facts.tried.emplace_back(test_headers(survey, place)).fate;
    if (fate == Candidate::Fate::chosen || fate == Candidate::Fate::not_judged) break;
  }
  facts.complete = evidence.is_complete();
}

std::string chosen_headers(const Facts& facts) {
  if (const auto& verbs = facts.get<BuildFacts>().verbs) return verbs->include_dir;
  const std::vector<Candidate>& tried = facts.get<HeaderFacts>().tried;
  const bool has_choice = !tried.empty() && tried.back().fate == Candidate::Fate::chosen;
  return has_choice ? tried.back().include_dir : "";
}

Judgement judge_headers(const Facts& facts, const Settings& settings) {
  const auto& seen = facts.get<HeaderFacts>();
  const std::string chosen = chosen_headers(facts);
  const std::string fix = settings.verbs_root.empty()
                              ? install_command(facts.platform, Package::verbs_dev)
                              : "Correct or unset --verbs-root (IBDETECT_VERBS_ROOT).";
  Judgement judgement;
  if (!chosen.empty()) {
    judgement.summary = "the headers of libibverbs compile (" + chosen + ")";
  } else if (facts.compiler.command.empty()) {
    judgement.conclude(Status::unknown, code::compiler_missing,
                       "the compiler '" + facts.compiler.asked + "' was not found",
                       install_command(facts.platform, Package::compiler));
  } else if (!seen.complete) {
    judgement.conclude_unrecorded("the search for libibverbs' headers");
  } else if (seen.tried.empty()) {
    judgement.conclude(Status::fail, code::header_missing,
                       verbs_header + std::string(" was not found"), fix);
  } else if (seen.tried.back().fate == Candidate::Fate::not_judged) {
    judgement.conclude(Status::unknown, code::compiler_failed,
                       "the compiler could not test the headers: " + seen.tried.back().detail,
                       "Check the compiler, its flags and the space in TMPDIR.");
  }
  const bool is_decisive = chosen.empty() && judgement.status == Status::pass;
  for (const Candidate& tried : seen.tried) {
    const Rejection rejection = describe_fate(tried);
    if (!rejection.code) continue;
    judgement.report(is_decisive, Severity::warning, *rejection.code,
                     "the rdma-core of " + tried.include_dir + " " + rejection.text, fix);
  }
  return judgement;
}

}  // namespace

constinit const CheckInfo headers_check = {
    .passes_when = "the headers of libibverbs compile; no library and no adapter is needed",
    .wants_no_adapter = true,
    .is_slow = true,
    .probe = probe_headers,
    .judge = judge_headers,
    .describe =
        [](const Facts& facts, const Settings& /*settings*/, Report& report) {
          if (report.passed(Check::headers)) report.headers = chosen_headers(facts);
        },
};

}  // namespace ibdetect
