#pragma once

#include <map>
#include <string>
#include <vector>

#include "cluster/network.h"
#include "model/examination.h"
#include "support/text.h"

namespace ibdetect {

/// What is compared of one machine. It leaves out what always differs: names, GUIDs, addresses.
struct Profile {
  std::map<std::string, std::string> fields;
  std::string summary;

  bool operator<(const Profile& other) const { return fields < other.fields; }
};

Profile profile_of(const Examination& examination);

struct Difference {
  std::string field;
  std::string value;
  std::string usual;  ///< the largest group's value
};

struct Group {
  Strings names;
  std::string summary;
  std::vector<Difference> differences;
};

struct NodeNote {
  std::string name;
  std::string file;
  std::string text;
};

struct Comparison {
  std::vector<Group> groups;  ///< the largest first
  NetworkVerdict network;
  std::vector<NodeNote> falling_short;
  std::vector<NodeNote> unreadable;

  /// Nodes that cannot reach each other are never called alike.
  [[nodiscard]] bool alike() const { return groups.size() == 1 && network.faults.empty(); }
};

std::vector<Group> group_machines(const std::map<Profile, Strings>& names_by_profile);

}  // namespace ibdetect
