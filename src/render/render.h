#pragma once

#include <string>

#include "ibdetect/report.h"
#include "plan/build_files.h"
#include "plan/build_package.h"
#include "plan/build_plan.h"
#include "support/text.h"

// One function for each output format. None of them prints, decides or looks at the machine.
namespace ibdetect {

struct TextStyle {
  bool colour = false;
  bool verbose = false;
};

std::string render_text(const Report& report, const TextStyle& style);
std::string render_json(const Report& report);
std::string render_junit(const Report& report);
std::string render_github(const Report& report);
std::string render_cmake(const Report& report, const PackagePlan& plan);
std::string render_flags(const BuildPlan& plan);
std::string render_config_header(const FilesPlan& plan);
std::string render_pkg_config(const FilesPlan& plan);

// Wording that the formats share. All of it is printable.

/// The verdict in a few words, such as "InfiniBand enabled".
std::string headline(const Report& report);
/// The check's summary, then its findings and their fixes, a line each.
Strings explain_check(const Report& report, Check check);
/// What keeps the verdict from being certain, or a requirement from being met; or nothing.
Strings explain_trouble(const Report& report);
/// Rows with their columns aligned, each indented by two spaces.
std::string format_table(const std::vector<Strings>& rows);

}  // namespace ibdetect
