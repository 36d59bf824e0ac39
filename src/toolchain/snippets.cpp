#include "toolchain/snippets.h"

#include "toolchain/diagnostics.h"

namespace ibdetect {
namespace {

// A compiler gives it as the file of an error, and a linker as the function that needs a symbol.
constexpr std::string_view snippet_mark = "ibdetect_snippet_";

std::string marked(std::size_t position, std::string_view snippet) {
  const std::string mark = std::string(snippet_mark) + std::to_string(position);
  return "#line 1 \"" + mark + "\"\n" + replace_all(snippet, "@", mark) + "\n";
}

/// The error at the end shows that the compiler did not give up before it.
std::string declarations_source(const Strings& declarations, std::size_t first) {
  std::string source;
  for (std::size_t at = first; at < declarations.size(); ++at)
    source += marked(at, declarations[at]);
  return source + marked(declarations.size(), "int @[-1];");
}

bool gave_a_verdict(const Process& run, const Diagnostics& said) {
  return run.ending == Ending::exited && !said.ran_short() &&
         !run.err.contains("internal compiler error");
}

Snippets::Positions blamed_by(const Process& run, const Diagnostics& said, std::size_t first,
                              std::size_t end) {
  const bool lacks_symbol = said.linker_failed() && !said.missing_symbol().empty();
  Snippets::Positions blamed;
  for (std::string_view rest = run.err; !rest.empty();) {
    const std::string_view line = next_line(rest);
    const auto position = leading_number(after(line, snippet_mark));
    if (position && *position >= first && *position < end &&
        (lacks_symbol || line.contains("error")))
      blamed.insert(*position);
  }
  return blamed;
}

}  // namespace

void Snippets::start_declarations(const Strings& declarations) {
  trials_.start(make_trial_(1, declarations_source(declarations, 0), false));
}

Snippets::Refused Snippets::refused_declarations(const Strings& declarations) {
  Positions refused;
  // A compiler that stops at some number of errors is given the rest again.
  for (std::size_t first = 0; first < declarations.size(); first = *refused.rbegin() + 1) {
    const Process& run =
        trials_.run(make_trial_(++round_, declarations_source(declarations, first), false));
    const Diagnostics said(run, {});
    const Positions blamed = blamed_by(run, said, first, declarations.size() + 1);
    if (blamed.empty() || !gave_a_verdict(run, said)) return std::unexpected(run);
    refused.insert_range(blamed);
  }
  refused.erase(declarations.size());
  return refused;
}

Snippets::Refused Snippets::refused_statements(const Strings& statements, bool links) {
  return refused_among(statements, 0, statements.size(), links);
}

// NOLINTNEXTLINE(misc-no-recursion): it halves the range each time
Snippets::Refused Snippets::refused_among(const Strings& statements, std::size_t first,
                                          std::size_t end, bool links) {
  std::string source = "static volatile long ibdetect_used;\n";
  std::string calls;
  for (std::size_t at = first; at < end; ++at) {
    source += marked(at, "void @(void) {\n" + statements[at] + "\n}");
    calls += std::string(snippet_mark) + std::to_string(at) + "();\n";
  }
  source += "#line 1 \"main\"\nint main(void) {\n" + calls + "return 0;\n}\n";
  const Process& run = trials_.run(make_trial_(++round_, source, links));
  if (run.succeeded()) return {};
  const Diagnostics said(run, {});
  const bool blames_code = said.blames_source() || !said.missing_symbol().empty();
  if (first == end || !gave_a_verdict(run, said) || !blames_code) return std::unexpected(run);
  if (Positions blamed = blamed_by(run, said, first, end); !blamed.empty()) return blamed;

  // The fault lies in a header's own code, such as an inline function that calls a missing one.
  if (end - first == 1)
    return refused_among(statements, end, end, links).transform([&](const Positions& /*none*/) {
      return Positions{first};
    });
  const std::size_t middle = first + (end - first) / 2;
  Refused lower = refused_among(statements, first, middle, links);
  if (!lower) return lower;
  Refused upper = refused_among(statements, middle, end, links);
  if (!upper) return upper;
  upper->merge(*lower);
  return upper->empty() ? std::unexpected(run) : upper;
}

}  // namespace ibdetect
