#include "checks/build/replacement.h"

#include "checks/build/archives.h"
#include "support/path.h"
#include "toolchain/elf.h"

namespace ibdetect {
namespace {

/// rdma-core numbers the versions of its symbols, as in IBVERBS_1.14 or IBVERBS_PRIVATE_34.
Strings numbered_versions(const std::string& prefix, int first, int last) {
  Strings versions;
  for (int number = first; number <= last; ++number)
    versions.push_back(prefix + std::to_string(number));
  return versions;
}

class LoadersChoice {
 public:
  explicit LoadersChoice(Survey& survey)
      : host_(survey.host),
        arch_(survey.facts.compiler.arch),
        dirs_(host_.path_list("LD_LIBRARY_PATH")) {}

  /// The file that would be loaded in place of `library`, or `library` itself.
  std::string file_for(const std::string& library) {
    if (dirs_.empty()) return library;
    const std::string real = host_.real_path(library);
    const Strings numbers = split(after(name_of(real), ".so."), ".");
    const std::string soname = stem_of(library) + ".so." + (numbers.empty() ? "1" : numbers[0]);
    for (const std::string& dir : dirs_) {
      std::string path = join_path(dir, soname);
      if (!host_.is_file(path) || is_foreign(host_.ask(Query::head, path).text, arch_)) continue;
      if (parent_of(host_.real_path(path)) == parent_of(real)) break;
      return path;
    }
    return library;
  }

  /// Why the file that would be loaded cannot stand in for `library`; empty if it can.
  std::string fault_in_place_of(const std::string& library) {
    const std::string prefix = upper(after(stem_of(library), "lib")) + "_1.";
    const std::string loaded = file_for(library);
    return loaded == library ? "" : lack(loaded, library, numbered_versions(prefix, 0, 50));
  }

  /// A companion works only with a libibverbs of the same private interface.
  std::string fault_between(const std::string& companion, const std::string& verbs) {
    const std::string loaded_companion = file_for(companion);
    const std::string loaded_verbs = file_for(verbs);
    if ((loaded_companion == companion) == (loaded_verbs == verbs)) return {};
    const std::string fault =
        lack(loaded_verbs, loaded_companion, numbered_versions("IBVERBS_PRIVATE_", 16, 99));
    return fault.empty() ? "" : fault + " for " + loaded_companion;
  }

 private:
  static std::string stem_of(const std::string& library) {
    const std::string name = name_of(library);
    return name.substr(0, name.find('.'));
  }

  /// Names the newest of `versions` that `model` mentions and `file` does not.
  std::string lack(const std::string& file, const std::string& model, const Strings& versions) {
    const EvidenceScope evidence(host_);
    Strings wanted = host_.search(model, versions);
    const Strings found = host_.search(file, versions);
    if (!evidence.is_complete()) return {};
    std::erase_if(wanted, [&](const auto& name) { return std::ranges::contains(found, name); });
    sort_naturally(wanted);
    return wanted.empty() ? "" : file + ", which lacks " + wanted.back();
  }

  Host& host_;
  std::string arch_;
  Strings dirs_;
};

/// An RPATH comes before LD_LIBRARY_PATH, and a RUNPATH after it. The system's folder is no RPATH
/// to give, since every other library in it would then beat the user's own.
bool make_run_path_win(const Settings& settings, Verbs& verbs) {
  const bool is_plain = verbs.run_path.find_first_of(":,$") == std::string::npos;
  if (verbs.run_path.empty() || !is_plain || !settings.takes_link_recipe() ||
      parse_switch(settings.cmake.first("CMAKE_SKIP_RPATH")).value_or(false))
    return false;
  add_once(verbs.link_options, "-Wl,--disable-new-dtags");
  return true;
}

}  // namespace

void guard_against_replacement(Survey& survey, BuildFacts& facts) {
  // This machine's variable says nothing about a program that is built for another.
  if (!facts.verbs || is_archive(facts.verbs->library) || survey.facts.compiler.cross ||
      !survey.settings.target.empty())
    return;
  EvidenceScope evidence(survey.host);
  LoadersChoice loader(survey);
  Verbs& verbs = *facts.verbs;
  const auto stays = [&](Candidate& chosen, const std::string& fault) {
    if (fault.empty()) return true;
    if (make_run_path_win(survey.settings, verbs)) {
      facts.beaten_replacement = or_else(facts.beaten_replacement, fault);
      return true;
    }
    chosen.fate = Candidate::Fate::replaced;
    chosen.detail = fault;
    return false;
  };
  if (stays(facts.candidates.back(), loader.fault_in_place_of(verbs.library))) {
    for (auto& [check, companion] : facts.companions) {
      if (companion.fate != Candidate::Fate::chosen) continue;
      stays(companion, or_else(loader.fault_in_place_of(companion.library),
                               loader.fault_between(companion.library, verbs.library)));
    }
  } else {
    facts.verbs.reset();
    facts.companions.clear();
  }
  evidence.forgive_gaps();
}

}  // namespace ibdetect
