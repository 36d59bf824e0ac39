#pragma once

#include "checks/fabric/facts.h"
#include "model/check.h"

// The check `fabric`: the ranks of a launch have proved one network. src/fabric/ holds their
// meeting.
namespace ibdetect {

namespace code {
inline constexpr Code peers_needed{.name = "peers-needed"};
inline constexpr Code peers_folder_unusable{.name = "peers-folder-unusable"};
inline constexpr Code peers_file_damaged{.name = "peers-file-damaged"};
inline constexpr Code rank_missing{.name = "rank-missing"};
inline constexpr Code rank_lost{.name = "rank-lost"};
inline constexpr Code rank_repeated{.name = "rank-repeated"};
inline constexpr Code rank_failed{.name = "rank-failed"};
inline constexpr Code transports_differ{.name = "transports-differ"};
inline constexpr Code no_common_network{.name = "no-common-network"};
inline constexpr Code duplicate_address{.name = "duplicate-address"};
inline constexpr Code fabric_failed{.name = "fabric-failed"};
inline constexpr Code fabric_untested{.name = "fabric-untested"};
inline constexpr Code network_passed_over{.name = "network-passed-over",
                                          .effect = Effect::warns_jobs};
}  // namespace code

Judgement judge_fabric(const Facts& facts, const Settings& settings);

}  // namespace ibdetect
