#include "checks/companions/search.h"

#include "checks/build/archives.h"
#include "checks/build/link_test.h"
#include "checks/survey.h"
#include "support/path.h"

namespace ibdetect {
namespace {

using Fate = Candidate::Fate;
using Companions = std::map<Check, Candidate>;

Candidate find_companion(Host& host, const Compiler& compiler, const Candidate& verbs,
                         const CompanionInfo& info) {
  const std::string dir = parent_of(verbs.library);
  const bool is_static = is_archive(verbs.library);
  // Where libibverbs is a link into another folder, that folder is the same installation.
  for (const std::string& place : {dir, parent_of(host.real_path(verbs.library))}) {
    for (const std::string ending : {is_static ? ".a" : ".so", ".so", ".so.1", ".a"}) {
      const std::string path = join_path(place, info.library + ending);
      if (!host.exists(path) && host.link(path).empty()) continue;
      Candidate found =
          inspect_library(host, verbs.source, follow_inside(host, compiler.sysroot, path));
      found.include_dir = verbs.include_dir;
      if (is_static && found.fate == Fate::archive) found.fate = Fate::not_judged;
      if (found.fate != Fate::not_judged) return found;
      const std::string header = join_path(verbs.include_dir, info.header);
      if (!inspect_header(host, header, found) && !host.exists(header))
        found.fate = Fate::no_header;
      return found;
    }
  }
  return {verbs.source, dir, verbs.include_dir, Fate::empty_dir, {}};
}

/// Every companion, asked for or not, so that one recorded link test answers any later question.
/// A companion whose files were not recorded is left out.
Companions find_companions(const Survey& survey, const Candidate& verbs) {
  Host& host = survey.host;
  const Settings& settings = survey.settings;
  Companions all;
  if (!asks_for_a_companion(settings)) return all;
  for (const Check check : every_check) {
    if (info_of(check).companion == nullptr) continue;
    const EvidenceScope evidence(host);
    Candidate found = find_companion(host, survey.facts.compiler, verbs, *info_of(check).companion);
    if (settings.build.is_cmake && !cmake_can_carry(found.library)) found.fate = Fate::unsafe_path;
    if (evidence.is_complete()) all[check] = found;
  }
  return all;
}

/// One program for all of these that are still to be judged.
std::optional<Trial> companions_trial(const Compiler& compiler, const Candidate& verbs,
                                      const Companions& companions) {
  Strings headers;
  Strings libraries;
  std::string statements;
  for (const auto& [check, companion] : companions) {
    if (companion.fate != Fate::not_judged) continue;
    headers.emplace_back(info_of(check).companion->header);
    libraries.push_back(companion.library);
    statements += std::string("used = (long)") + info_of(check).companion->function + ";\n";
  }
  if (libraries.empty()) return std::nullopt;
  return link_trial_of(compiler, verbs, "link",
                       include_lines(headers) + "static volatile long used;\nint main(void) {\n" +
                           statements + "return 0;\n}\n",
                       libraries);
}

}  // namespace

bool asks_for_a_companion(const Settings& settings) {
  return std::ranges::any_of(every_check, [&](Check check) {
    return info_of(check).companion != nullptr && settings.asks_for(check);
  });
}

void start_companions(Survey& survey, const Candidate& verbs) {
  const Companions all = find_companions(survey, verbs);
  if (const auto trial = companions_trial(survey.facts.compiler, verbs, all))
    survey.trials.start(*trial);
}

Companions test_companions(Survey& survey, const Candidate& verbs) {
  const Companions all = find_companions(survey, verbs);
  Companions asked;
  for (const auto& [check, found] : all) {
    if (!survey.settings.asks_for(check)) continue;
    // They are linked together, and one by one only if that fails.
    for (const Companions& group : {all, Companions{{check, found}}}) {
      Candidate& companion = asked[check] = found;
      const auto trial = companions_trial(survey.facts.compiler, verbs, group);
      if (!trial || found.fate != Fate::not_judged) break;
      const Process& run = survey.trials.run(*trial);
      read_link_result(survey.host, survey.facts.compiler, run, companion);
      const bool links = companion.fate == Fate::chosen;
      if (links) check_dependencies(survey, companion);
      if (run.ending == Ending::unrecorded) asked.erase(check);
      if (run.ending != Ending::exited || links) break;
    }
  }
  return asked;
}

void pass_over_if_lacking(const Settings& settings, BuildFacts& facts,
                          BuildFacts& first_passed_over) {
  Strings names;
  for (const auto& [check, companion] : facts.companions) {
    if (std::ranges::contains(settings.require, check) && companion.fate != Fate::chosen &&
        companion.fate != Fate::not_judged)
      names.emplace_back(info_of(check).companion->library);
  }
  if (names.empty()) return;
  if (!first_passed_over.verbs) first_passed_over = facts;
  facts.beaten_replacement.clear();
  facts.candidates.back().fate = Fate::lacks_companion;
  facts.candidates.back().detail = join(names, " or ");
  facts.verbs.reset();
  facts.companions.clear();
}

}  // namespace ibdetect
