#include "checks/build/names.h"

#include "checks/build/link_test.h"
#include "checks/companions/search.h"
#include "ibdetect/detect.h"
#include "toolchain/diagnostics.h"
#include "toolchain/snippets.h"

namespace ibdetect {
namespace {

using Names = std::set<std::string>;

// C can only ask for a name as one kind or another, and a compiler spends milliseconds on the
// spelling of each name that it does not know. So the first round declares each name afresh, and
// the errors show which kinds exist. The second round uses those.
enum Question : std::size_t { is_identifier, is_no_struct, is_no_union, question_count };

std::string base_of(const std::string& name) { return name.substr(0, name.find('.')); }

/// A statement that needs the whole of the type, or the member that the name goes on to.
std::string use_of_type(const std::string& type, const std::string& name) {
  return name.contains('.') ? "(void)((" + type + " *)0)->" + std::string(after(name, ".")) + ";"
                            : "(void)(sizeof(" + type + " *) + sizeof(" + type + "));";
}

Strings questions_about(const Names& names) {
  Strings declarations;
  for (const std::string& name : names) {
    const std::string base = base_of(name);
    declarations.push_back("#ifdef " + base + "\n#error\n#else\nenum { " + base + " };\n#endif");
    for (const std::string& type : {"struct " + base, "union " + base}) {
      // A macro may expand to anything. Before a member, it stands for a type's tag.
      declarations.push_back(base == name ? "#ifndef " + name + "\nvoid @(" + type + " *);\n#endif"
                                          : "void @(void) { " + use_of_type(type, name) + " }");
    }
  }
  return declarations;
}

/// The statements that may use the name, the likeliest last.
Strings uses_of(const std::string& name, bool identifier, bool no_struct, bool no_union) {
  const std::string base = base_of(name);
  Strings uses;
  if (identifier) uses.push_back(use_of_type(base, name));
  if (identifier && base == name)
    uses.push_back("#ifndef " + name + "\nibdetect_used = (long)(" + name + ");\n#endif");
  if (no_struct != no_union)
    uses.push_back(use_of_type((no_union ? "struct " : "union ") + base, name));
  if (no_struct && no_union && base == name) uses.push_back(use_of_type("enum " + base, name));
  return uses;
}

Snippets snippets_for(Survey& survey, const Installation& installation, const char* purpose) {
  std::string includes = include_lines({verbs_header});
  Strings libraries;
  for (const auto& [check, companion] : installation.companions) {
    if (companion.fate != Candidate::Fate::chosen) continue;
    const CompanionInfo& info = *info_of(check).companion;
    includes += include_lines({info.header});
    for (const std::string& header : split(info.further_headers, " "))
      includes += "#if __has_include(<" + header + ">)\n" + include_lines({header}) + "#endif\n";
    libraries.push_back(companion.library);
  }
  const Candidate& verbs = installation.verbs;
  const Compiler& compiler = survey.facts.compiler;
  // A snapshot is made with every companion and replayed with any, so the key names none.
  const std::string subject =
      (installation.links ? " " + verbs.library : "") + " with " + verbs.include_dir;
  return {survey.trials, [=, &compiler](int round, const std::string& code, bool links) {
            const std::string source = includes + code;
            Trial trial = links ? link_trial_of(compiler, verbs, purpose, source, libraries)
                                : syntax_trial_of(compiler, verbs.include_dir, source);
            trial.command.key = purpose + (" " + std::to_string(round)) + subject;
            return trial;
          }};
}

std::expected<Names, Process> provided_names(Snippets snippets, const Names& names, bool links) {
  const Snippets::Refused answers = snippets.refused_declarations(questions_about(names));
  if (!answers) return std::unexpected(answers.error());
  std::map<std::string, Strings> uses;  // those of each name that have not failed yet
  for (std::size_t at = 0; const std::string& name : names) {
    uses[name] = uses_of(name, answers->contains(at + is_identifier),
                         answers->contains(at + is_no_struct), answers->contains(at + is_no_union));
    at += question_count;
  }
  while (true) {
    std::erase_if(uses, [](const auto& entry) { return entry.second.empty(); });
    Strings left;
    Strings statements;
    for (const auto& [name, untried] : uses) {
      left.push_back(name);
      statements.push_back(untried.back());
    }
    const Snippets::Refused refused = snippets.refused_statements(statements, links);
    if (!refused) return std::unexpected(refused.error());
    if (refused->empty()) return Names(left.begin(), left.end());
    for (const std::size_t at : *refused) uses[left.at(at)].pop_back();
  }
}

Names as_set(const Strings& names) { return {names.begin(), names.end()}; }

/// A snapshot of release 0.1 holds one run for all of the names, whose errors name the missing
/// ones.
std::expected<Strings, Process> lacking_in_one_run(Host& host, const Candidate& verbs) {
  const Process& run =
      host.run({.key = "symbols " + verbs.library + " with " + verbs.include_dir, .argv = {}});
  if (run.succeeded()) return {};
  const Diagnostics said(run, {});
  if (run.ending != Ending::exited || said.ran_short()) return std::unexpected(run);
  Strings names;
  for (const std::string& line : split(run.err, "\n")) {
    if (line.starts_with("required-symbol-") && line.contains(" error: "))
      add_once(names, std::string(after(line.substr(0, line.find(':')), "required-symbol-")));
  }
  if (names.empty())
    names.push_back(or_else(said.missing_symbol(), "a required name (" + said.cause() + ")"));
  return names;
}

std::expected<Strings, Process> lacking_names(Survey& survey, const Installation& installation) {
  const Strings& wanted = survey.settings.verbs_symbols;
  const auto provided = provided_names(snippets_for(survey, installation, "symbols"),
                                       as_set(wanted), installation.links);
  if (!provided && provided.error().ending == Ending::unrecorded)
    return lacking_in_one_run(survey.host, installation.verbs);
  if (!provided) return std::unexpected(provided.error());
  Strings lacking;
  for (const std::string& name : wanted) {
    if (!provided->contains(name)) add_once(lacking, name);
  }
  return lacking;
}

}  // namespace

void start_names(Survey& survey, const Candidate& verbs) {
  const Settings& settings = survey.settings;
  // The trial includes the headers of the companions that link, which is not known yet.
  if (asks_for_a_companion(settings)) return;
  const auto start = [&](const char* purpose, const Strings& names) {
    if (!names.empty())
      snippets_for(survey, {.verbs = verbs}, purpose)
          .start_declarations(questions_about(as_set(names)));
  };
  start("symbols", settings.verbs_symbols);
  start("names", settings.optional_names);
}

std::optional<Process> check_required_names(Survey& survey, Installation& installation) {
  if (survey.settings.verbs_symbols.empty()) return std::nullopt;
  const auto lacking = lacking_names(survey, installation);
  if (!lacking) {
    installation.verbs.fate = Candidate::Fate::not_judged;
    return lacking.error();
  }
  if (!lacking->empty()) {
    installation.verbs.fate = Candidate::Fate::lacks_symbols;
    installation.verbs.detail = name_some(*lacking);
  }
  return std::nullopt;
}

void probe_optional_names(Survey& survey, const Installation& installation) {
  const Names names = as_set(survey.settings.optional_names);
  if (names.empty()) return;
  auto& facts = survey.facts.edit<NameFacts>();
  const auto provided =
      provided_names(snippets_for(survey, installation, "names"), names, installation.links);
  if (provided) {
    facts.provided = *provided;
  } else if (provided.error().ending == Ending::unrecorded) {
    facts.failure = "a snapshot does not record optional names";
  } else if (provided.error().ending == Ending::timed_out) {
    facts.failure = "the compiler did not finish; raise --timeout (IBDETECT_TIMEOUT)";
  } else {
    facts.failure = "the compiler failed: " + Diagnostics(provided.error(), {}).cause();
  }
}

void check_owners_of_names(const Settings& settings) {
  Strings names = settings.verbs_symbols;
  names.append_range(settings.optional_names);
  // The answer would be "no" even where these libraries are installed.
  for (const std::string prefix : {"hnsdv_", "ionic_dv_", "manadv_", "mlx4dv_"}) {
    for (const std::string& name : names) {
      if (!lower(name).starts_with(prefix)) continue;
      throw Error(
          "'" + name + "' belongs to lib" + prefix.substr(0, prefix.find_first_of("d_")) +
          ", which ib-detect does not search for. Keep your build tool's own check for it.");
    }
  }
  for (const Check check : every_check) {
    const CompanionInfo* companion = info_of(check).companion;
    if (companion == nullptr || settings.asks_for(check)) continue;
    for (const std::string& prefix : split(companion->prefixes, " ")) {
      for (const std::string& name : names) {
        // verbs.h brings in the kernel's enum rdma_driver_id.
        if (!lower(name).starts_with(prefix) || lower(name).starts_with("rdma_driver_")) continue;
        throw Error("'" + name + "' belongs to " + companion->library +
                    ", which was not asked for. Add " + to_string(check) +
                    " to the components of find_package(), or to --with.");
      }
    }
  }
}

}  // namespace ibdetect
