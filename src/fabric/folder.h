#pragma once

#include <optional>

#include "fabric/rank.h"

// A meeting's files, in a folder that rank 0 makes inside the shared one:
//
//   ib-detect-LAUNCH-TOKEN/     LAUNCH is a hash of the launch's identity, and TOKEN is rank 0's
//     in/ROUND.RANK.TOKEN       a rank's Hello (round 0), or its Reply in a later round
//     call-ROUND                a Pulse, and a line "RANK.TOKEN Order" for each rank that it is for
//     confirm                   the last call, which is for every rank
//     pulse-NUMBER              rank 0's Pulse, while a wait is long
//     verdict/facts             the FabricFacts, which the first rank to decide puts in place
//
// The folder is new, so rank 0 finds nothing old in it, and the other ranks obey only lines that
// repeat their token. For the sake of NFS's caches, each file appears whole under a new name and
// never changes, and no name is looked up before a listing has shown it.
namespace ibdetect::fabric {

inline constexpr std::size_t largest_mail = std::size_t{256} << 10;
inline constexpr std::size_t largest_call = std::size_t{128} << 20;

std::string as_hex(std::uint64_t value);
/// How the name of every meeting of this launch begins.
std::string meeting_prefix(const Launch& launch);
/// "RANK.TOKEN"
std::string signature(const Rank& self);

/// Throws Stop, saying that `self` cannot `act` on the path, and why.
[[noreturn]] void throw_unusable(const Rank& self, const std::string& act, const std::string& path,
                                 int error);

/// The names in a folder; empty if the folder is gone. Throws Stop for any other error.
std::optional<Strings> list_names(const Rank& self, const std::string& folder);
/// Empty if the file is gone. Throws Stop if it is not a regular file of at most `limit` bytes.
std::optional<std::string> read_message(const Rank& self, const std::string& path,
                                        std::size_t limit);
/// Throws Stop if the file cannot be written.
void write_message(const Rank& self, const std::string& path, std::string_view text);

/// The verdict, once a listing has shown it; empty if the meeting is gone.
std::optional<FabricFacts> read_verdict(const Rank& self, const std::string& meeting);
/// Makes `proposal` the verdict unless there is one already, and returns whichever holds. This one
/// atomic step is why a rank that gives up cannot cross with a rank 0 that says "start".
/// Throws Stop if no verdict can be written or read.
FabricFacts decide(const Rank& self, const std::string& meeting, const FabricFacts& proposal);

}  // namespace ibdetect::fabric
