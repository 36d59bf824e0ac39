#include "checks/build/minimums.h"

#include "checks/build/link_test.h"
#include "checks/build/runtime_library.h"
#include "support/path.h"
#include "toolchain/diagnostics.h"

namespace ibdetect {
namespace {

// Each name is used under a file name of its own, so an error's place says which name is missing.
constexpr std::string_view symbol_file_prefix = "required-symbol-";

/// A missing number counts as 0, so that 44 and 44.0 are the same release.
bool is_older_release(const std::string& release, const std::string& minimum) {
  const Strings numbers = split(release, ".");
  const Strings least = split(minimum, ".");
  for (std::size_t i = 0; i < least.size(); ++i) {
    const std::uint64_t number = i < numbers.size() ? leading_number(numbers[i]).value_or(0) : 0;
    const std::uint64_t wanted = leading_number(least[i]).value_or(UINT64_MAX);
    if (number != wanted) return number < wanted;
  }
  return false;
}

/// C keeps the tags of structs, unions and enums apart from all other names, and cannot ask for
/// one or the other. So the header's text says which to ask for, and the compiler confirms it.
std::string expression_using(const std::string& name, std::string_view header_lines) {
  while (!header_lines.empty()) {
    const Strings words = split(next_line(header_lines), " \t{");
    if (words.size() == 2 && words[1] == name &&
        std::ranges::contains(Strings{"struct", "union", "enum"}, words[0]))
      return "sizeof(" + join(words, " ") + ")";
  }
  return name;
}

}  // namespace

void check_release(Host& host, const Settings& settings, Candidate& candidate) {
  if (settings.verbs_min_version.empty()) return;
  const std::string release = library_version(host, candidate.library).release;
  if (!release.empty() && !is_older_release(release, settings.verbs_min_version)) return;
  candidate.fate = Candidate::Fate::too_old;
  candidate.detail = release;
}

Trial symbols_trial(Host& host, const Settings& settings, const Compiler& compiler,
                    const Candidate& candidate) {
  const std::string definitions = host.lines(join_path(candidate.include_dir, verbs_header), {"{"});
  std::string statements;
  for (const std::string& name : settings.verbs_symbols) {
    statements += "#ifndef " + name + "\n#line 1 \"" + std::string(symbol_file_prefix) + name +
                  "\"\nused = (long)(" + expression_using(name, definitions) + ");\n#endif\n";
  }
  return further_link_trial(compiler, candidate, "symbols", {verbs_header}, statements, {});
}

void read_symbols_result(const Process& run, Candidate& candidate) {
  if (run.succeeded()) return;
  const Diagnostics said(run, {candidate.include_dir, parent_of(candidate.library)});
  Strings names;
  for (std::string_view rest = run.err; !rest.empty();) {
    const std::string_view line = next_line(rest);
    if (line.starts_with(symbol_file_prefix) && line.contains(" error: "))
      add_once(names, std::string(after(line.substr(0, line.find(':')), symbol_file_prefix)));
  }
  const bool is_judged = run.ending == Ending::exited && !said.ran_short();
  candidate.fate = is_judged ? Candidate::Fate::lacks_symbols : Candidate::Fate::not_judged;
  candidate.detail = or_else(
      name_some(names), or_else(said.missing_symbol(), "a required name (" + said.cause() + ")"));
}

}  // namespace ibdetect
