#include "checks/build/archives.h"

#include "checks/build/link_test.h"
#include "support/path.h"

namespace ibdetect {
namespace {

/// The names, as -l takes them, of what must follow libibverbs.a. It and its providers need each
/// other, so it is among them.
Strings private_libraries(std::string_view pkg_config_lines) {
  Strings names;
  for (const std::string& word : split(pkg_config_lines, " \t\n")) {
    if (word.starts_with("-l") && word != "-libverbs") add_once(names, word.substr(2));
  }
  names.emplace_back("ibverbs");
  if (pkg_config_lines.contains("libnl-")) names.append_range(Strings{"nl-route-3", "nl-3"});
  return names;
}

}  // namespace

bool is_static_flag(const std::string& flag) {
  return flag == "-static" || flag == "--static" || flag == "-static-pie" || flag == "--static-pie";
}

bool links_statically(const Compiler& compiler) {
  return std::ranges::any_of(compiler.command, is_static_flag);
}

std::optional<Candidate> find_archive(Survey& survey, Source source, const std::string& dir) {
  if (!links_statically(survey.facts.compiler)) return std::nullopt;
  Host& host = survey.host;
  EvidenceScope evidence(host);
  const std::string path = join_path(dir, "libibverbs.a");
  const bool exists = host.exists(path);
  const std::string lines = exists ? host.lines(join_path(dir, "pkgconfig/libibverbs.pc"),
                                                {"Libs.private:", "Requires.private:"})
                                   : "";
  if (evidence.forgive_gaps() || !exists) return std::nullopt;

  Candidate archive = inspect_library(host, source, path);
  if (archive.fate != Candidate::Fate::archive || !survey.settings.takes_link_recipe())
    return archive;
  if (!lines.contains("-rdmav")) {
    archive.fate = Candidate::Fate::lacks_providers;
    archive.detail = "a pkgconfig/libibverbs.pc that lists them";
    return archive;
  }
  archive.fate = Candidate::Fate::not_judged;
  for (const std::string& name : private_libraries(lines)) {
    const std::string beside = join_path(dir, "lib" + name + ".a");
    // The C library's parts must be the compiler's own.
    if (name == "pthread" || name == "m" || name == "dl") continue;
    archive.further_libraries.push_back(host.exists(beside) ? beside : "-l" + name);
  }
  archive.further_libraries.append_range(Strings{"-lm", "-ldl", "-lpthread"});
  archive.link_options = {std::string("-Wl,--undefined=") + all_providers};
  return archive;
}

}  // namespace ibdetect
