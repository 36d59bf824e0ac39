#include "checks/build/archives.h"

#include "checks/build/link_test.h"
#include "support/path.h"

namespace ibdetect {
namespace {

/// What must follow the libibverbs.a in `dir`, going by the private lines of its pkg-config file.
Strings libraries_after_archive(Host& host, const std::string& dir, const std::string& lines) {
  Strings libraries;
  const auto add = [&](const std::string& name) {
    const std::string beside = join_path(dir, "lib" + name + ".a");
    add_once(libraries, host.exists(beside) ? beside : "-l" + name);
  };
  const Strings c_library = {"-lm", "-ldl", "-lpthread"};  // these must be the compiler's own
  for (const std::string& word : split(lines, " \t\n")) {
    if (word.starts_with("-l") && word != "-libverbs" && !std::ranges::contains(c_library, word))
      add(word.substr(2));
  }
  // It and its providers need each other. A second spelling keeps pkgconf from dropping a repeat.
  libraries.push_back(dir + "/./libibverbs.a");
  if (lines.contains("libnl-")) {
    add("nl-route-3");
    add("nl-3");
  }
  libraries.append_range(c_library);
  return libraries;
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
  archive.further_libraries = libraries_after_archive(host, dir, lines);
  archive.link_options = {std::string("-Wl,--undefined=") + all_providers};
  return archive;
}

}  // namespace ibdetect
