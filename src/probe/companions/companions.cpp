#include "probe/companions/companions.h"

#include "model/companions.h"
#include "probe/link_test.h"
#include "probe/survey.h"
#include "support/path.h"

namespace ibdetect {
namespace {

using Fate = Candidate::Fate;
using Companions = std::map<Check, Candidate>;

Candidate find_companion(Host& host, const Compiler& compiler, const Candidate& verbs,
                         const CompanionInfo& info) {
  const std::string dir = parent_of(verbs.library);
  // Where libibverbs is a link into another folder, that folder is the same installation.
  for (const std::string& place : {dir, parent_of(host.real_path(verbs.library))}) {
    for (const std::string ending : {".so", ".so.1", ".a"}) {
      const std::string path = join_path(place, info.library + ending);
      if (!host.exists(path) && host.link(path).empty()) continue;
      Candidate found =
          inspect_library(host, verbs.source, follow_inside(host, compiler.sysroot, path));
      found.include_dir = verbs.include_dir;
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
Companions find_companions(Host& host, const Settings& settings, const Compiler& compiler,
                           const Candidate& verbs) {
  Companions all;
  const auto is_asked = [&](const CompanionInfo& info) { return settings.asks_for(info.check); };
  if (!any_passes(companion_table, is_asked)) return all;
  for (const CompanionInfo& info : companion_table) {
    const EvidenceScope evidence(host);
    Candidate found = find_companion(host, compiler, verbs, info);
    if (settings.build.is_cmake && !cmake_can_carry(found.library)) found.fate = Fate::unsafe_path;
    if (evidence.is_complete()) all[info.check] = found;
  }
  return all;
}

/// One program for all of these that are still to be judged.
std::optional<Command> companions_command(const Compiler& compiler, const Candidate& verbs,
                                          const Companions& companions) {
  Strings headers;
  Strings libraries;
  std::string statements;
  for (const auto& [check, companion] : companions) {
    if (companion.fate != Fate::not_judged) continue;
    headers.emplace_back(companion_info(check).header);
    libraries.push_back(companion.library);
    statements += std::string("used = (long)") + companion_info(check).function + ";\n";
  }
  if (libraries.empty()) return std::nullopt;
  return further_link_command(compiler, verbs, "link", headers, statements, libraries);
}

}  // namespace

void start_companions(Host& host, const Settings& settings, const Compiler& compiler,
                      const Candidate& verbs) {
  const Companions all = find_companions(host, settings, compiler, verbs);
  if (const auto command = companions_command(compiler, verbs, all)) host.start(*command);
}

Companions test_companions(Host& host, const Settings& settings, const Compiler& compiler,
                           const Candidate& verbs) {
  const Companions all = find_companions(host, settings, compiler, verbs);
  Companions asked;
  for (const auto& [check, found] : all) {
    if (!settings.asks_for(check)) continue;
    // They are linked together, and one by one only if that fails.
    for (const Companions& group : {all, Companions{{check, found}}}) {
      Candidate& companion = asked[check] = found;
      const auto command = companions_command(compiler, verbs, group);
      if (!command || found.fate != Fate::not_judged) break;
      const Process& run = host.run(*command);
      read_link_result(host, compiler, run, companion);
      if (run.ending == Ending::unrecorded) asked.erase(check);
      if (run.ending != Ending::exited || companion.fate == Fate::chosen) break;
    }
  }
  return asked;
}

void pass_over_if_lacking(const Settings& settings, BuildFacts& facts,
                          BuildFacts& first_passed_over) {
  Strings names;
  for (const auto& [check, companion] : facts.companions) {
    if (has(settings.require, check) && companion.fate != Fate::chosen &&
        companion.fate != Fate::not_judged)
      names.emplace_back(companion_info(check).library);
  }
  if (names.empty()) return;
  if (!first_passed_over.verbs) first_passed_over = facts;
  facts.candidates.back().fate = Fate::lacks_companion;
  facts.candidates.back().detail = join(names, " or ");
  facts.verbs.reset();
  facts.companions.clear();
}

// The search tests the companions, since they can decide which installation it chooses.
#define IBDETECT_COMPANION(name, ...) \
  void probe_##name(Survey& survey) { survey.probe(Check::build); }
#include "ibdetect/checks.def"

}  // namespace ibdetect
