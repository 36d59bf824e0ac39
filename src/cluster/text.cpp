#include "cluster/text.h"

#include <map>

#include "render/render.h"

namespace ibdetect {
namespace {

// The text is for a terminal, so it shows the start of each long list. JSON holds them whole.
constexpr std::size_t line_width = 100;
constexpr std::size_t most_names = 48;
constexpr std::size_t most_items = 20;

/// Breaks the text at spaces. Lines after the first are indented by four.
std::string wrapped(const std::string& indent, const std::string& text) {
  std::string result;
  std::string line;
  for (const std::string& word : split(printable(text), " ")) {
    if (line.empty()) {
      line = indent + word;
    } else if (line.size() + 1 + word.size() <= line_width) {
      line += " " + word;
    } else {
      result += line + "\n";
      line = indent + "    " + word;
    }
  }
  return result + line + "\n";
}

std::string name_many(const Strings& names) {
  if (names.size() <= most_names) return join(names, ", ");
  return join({names.begin(), names.begin() + most_names}, ", ") + " and " +
         std::to_string(names.size() - most_names) + " more";
}

std::string left_out(std::size_t count, const std::string& noun) {
  if (count <= most_items) return {};
  return "... and " + count_of(count - most_items, "more " + noun) + "; --format json lists all\n";
}

std::string comparison_headline(const Comparison& comparison) {
  std::size_t total = 0;
  for (const Group& group : comparison.groups) total += group.names.size();
  if (comparison.alike()) return count_of(total, "machine") + ", all alike\n";
  const std::size_t faults = comparison.network.faults.size();
  return count_of(total, "machine") + " in " + count_of(comparison.groups.size(), "group") +
         (faults == 0 ? "" : ", with " + count_of(faults, "network fault")) + "\n";
}

std::string groups_text(const std::vector<Group>& groups) {
  std::string text;
  for (std::size_t at = 0; at < std::min(groups.size(), most_items); ++at) {
    const Group& group = groups[at];
    // The odd ones are the point, so more of them are named.
    const std::string names = at == 0 ? name_some(group.names) : name_many(group.names);
    text += "\n" + wrapped("", count_of(group.names.size(), "machine") + ": " + names);
    std::vector<Strings> rows;
    for (const Difference& difference : group.differences) {
      rows.push_back({difference.field, difference.value + " (usual: " + difference.usual + ")"});
    }
    text += rows.empty() ? wrapped("  ", group.summary) : format_table(rows);
  }
  return text + left_out(groups.size(), "group");
}

std::string network_text(const NetworkVerdict& network) {
  std::string text = network.faults.empty() ? "" : "\nNetwork faults:\n";
  std::map<std::string, std::size_t> counts;
  for (const NetworkFault& fault : network.faults) {
    if (++counts[fault.code] > most_items) continue;
    text +=
        wrapped("  ", "[" + fault.code + "] " + name_many(fault.machines) + ": " + fault.message);
  }
  for (const auto& [code, count] : counts) text += left_out(count, code + " fault");
  if (!network.remedy.empty()) {
    text += "\nThis option puts every machine on one network: " +
            printable(network.remedy[0] + " " + shell_word(network.remedy[1])) + "\n";
  }
  const auto note = [&](const Strings& names, const std::string& start) {
    if (!names.empty()) text += "\n" + wrapped("", start + name_some(names));
  };
  note(network.redacted, "Addresses were not compared, because these are redacted: ");
  note(network.without_routes, "Subnets were not compared, because these hold no routes: ");
  return text;
}

std::string shortfall_text(const std::vector<NodeNote>& notes) {
  if (notes.empty()) return {};
  std::map<std::string, Strings> names_by_reason;
  for (const NodeNote& note : notes) names_by_reason[note.text].push_back(note.name);
  std::string text = "\nShort of what is required:\n";
  std::size_t shown = 0;
  for (const auto& [reason, names] : names_by_reason) {
    if (++shown <= most_items) text += wrapped("  ", name_many(names) + ": " + reason);
  }
  return text + left_out(names_by_reason.size(), "reason");
}

}  // namespace

std::string render_text(const Comparison& comparison) {
  return comparison_headline(comparison) + groups_text(comparison.groups) +
         network_text(comparison.network) + shortfall_text(comparison.falling_short);
}

}  // namespace ibdetect
