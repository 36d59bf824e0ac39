#include "render/render.h"

namespace ibdetect {
namespace {

std::string xml_text(std::string text) {
  for (const auto& [from, to] :
       {std::pair("&", "&amp;"), {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}}) {
    text = replace_all(text, from, to);
  }
  return text;
}

}  // namespace

// Only a deciding check can be a failure or an error, so the file agrees with the exit status.
std::string render_junit(const Report& report) {
  std::string cases;
  std::map<std::string, int> counts;
  const auto add_case = [&](const std::string& name, const std::string& element,
                            const Strings& lines) {
    ++counts["tests"];
    ++counts[element];
    const std::string message =
        element == "system-out" ? "" : " message=\"" + xml_text(lines[0]) + "\"";
    cases += R"(    <testcase classname="ib-detect" name=")" + name + "\">\n      <" + element +
             message + ">" + xml_text(join(lines, "\n")) + "</" + element + ">\n    </testcase>\n";
  };
  for (const auto& [check, result] : report.checks) {
    const char* element = result.status == Status::pass   ? "system-out"
                          : !result.deciding              ? "skipped"
                          : result.status == Status::fail ? "failure"
                                                          : "error";
    add_case(to_string(check), element, explain_check(report, check));
  }
  if (report.outcome == Status::fail && counts["failure"] == 0)
    add_case("mode", "failure", {printable(report.reason)});

  const auto attribute = [&](const std::string& name, const char* key) {
    return " " + name + "=\"" + std::to_string(counts[key]) + "\"";
  };
  const std::string totals =
      attribute("tests", "tests") + attribute("failures", "failure") + attribute("errors", "error");
  return "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites" + totals +
         ">\n  <testsuite name=\"ib-detect\"" + totals + attribute("skipped", "skipped") + ">\n" +
         cases + "  </testsuite>\n</testsuites>\n";
}

}  // namespace ibdetect
