#include "cluster/text.h"
#include "render/json_support.h"

namespace ibdetect {
namespace {

Json node_json(const NodeNote& note) {
  return {{"name", note.name}, {"file", note.file}, {"reason", note.text}};
}

Json group_json(const Group& group) {
  const auto difference_json = [](const Difference& difference) {
    return Json{
        {"field", difference.field}, {"value", difference.value}, {"usual", difference.usual}};
  };
  return {{"machines", group.names},
          {"summary", group.summary},
          {"differences", array_of(group.differences, difference_json)}};
}

Json network_json(const NetworkVerdict& network) {
  const auto fault_json = [](const NetworkFault& fault) {
    return Json{{"code", fault.code}, {"message", fault.message}, {"machines", fault.machines}};
  };
  return {{"faults", array_of(network.faults, fault_json)},
          {"option", network.remedy.empty() ? Json() : Json(network.remedy)},
          {"redacted", network.redacted},
          {"without_routes", network.without_routes}};
}

}  // namespace

std::string render_json(const Comparison& comparison) {
  return dump({{"schema", 1},
               {"alike", comparison.alike()},
               {"groups", array_of(comparison.groups, group_json)},
               {"network", network_json(comparison.network)},
               {"falling_short", array_of(comparison.falling_short, node_json)},
               {"unreadable", array_of(comparison.unreadable, node_json)}});
}

}  // namespace ibdetect
