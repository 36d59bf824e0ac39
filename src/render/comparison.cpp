#include "render/comparison.h"

#include "render/render.h"

namespace ibdetect {

std::string render_text(const Comparison& comparison) {
  const std::vector<Group>& groups = comparison.groups;
  std::size_t total = 0;
  for (const Group& group : groups) total += group.names.size();
  std::string text =
      count_of(total, "machine") +
      (comparison.alike() ? ", all alike\n" : " in " + count_of(groups.size(), "group") + "\n");
  for (const Group& group : groups) {
    // The odd ones are the point, so every one of them is named.
    const std::string names =
        &group == groups.data() ? name_some(group.names) : join(group.names, ", ");
    text += "\n" + printable(count_of(group.names.size(), "machine") + ": " + names) + "\n";
    std::vector<Strings> rows;
    for (const Difference& difference : group.differences) {
      rows.push_back({difference.field, difference.value + " (usual: " + difference.usual + ")"});
    }
    text += rows.empty() ? "  " + printable(group.summary) + "\n" : format_table(rows);
  }
  if (comparison.falling_short.empty()) return text;
  std::vector<Strings> rows;
  for (const NodeNote& note : comparison.falling_short) rows.push_back({note.name, note.text});
  return text + "\nShort of what is required:\n" + format_table(rows);
}

}  // namespace ibdetect
