#pragma once

#include <string>
#include <vector>

#include "host/recording.h"

namespace ibdetect {

struct PrivateName {
  std::string name;
  std::string replacement;
  enum class Reach { home_folder, whole_word, any_part };  ///< where it is replaced, in any case
  Reach reach = Reach::home_folder;
};

/// The host's name, `users`, and the owner of every home folder that the recording mentions.
std::vector<PrivateName> find_private_names(const Recording& recording, const Strings& users);

/// Replaces those names, and GUIDs, GIDs, MAC addresses and GPU ids. Equal values stay equal, and
/// an address keeps its class: IPv4, global or link-local.
Recording replace_private(const Recording& recording, const std::vector<PrivateName>& names);

}  // namespace ibdetect
