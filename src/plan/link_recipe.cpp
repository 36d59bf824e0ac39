#include "plan/link_recipe.h"

#include "checks/build/facts.h"

namespace ibdetect {

Strings cmake_link_items(const Examination& seen) {
  const auto& verbs = seen.report.verbs;
  if (!verbs) return {};
  Strings items = {verbs->library};
  items.append_range(verbs->further_libraries);
  items.append_range(verbs->link_options);
  // CMake's own run path leaves out some folders, and goes when the program is installed. The
  // slash keeps the linker from merging ours with it. Such an item reaches the shell as it stands.
  if (!seen.facts.get<BuildFacts>().beaten_replacement.empty())
    items.push_back("-Wl,-rpath," + shell_word(verbs->run_path + "/"));
  return items;
}

}  // namespace ibdetect
