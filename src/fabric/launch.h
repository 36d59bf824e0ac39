#pragma once

#include <functional>
#include <map>
#include <string>

#include "support/text.h"

namespace ibdetect::fabric {

inline constexpr std::size_t most_ranks = 1'000'000;

/// This process's place among the processes that one launcher started.
struct Launch {
  std::size_t rank = 0;
  std::size_t size = 0;
  /// The same on every rank. It tells this launch from others as far as the launcher allows.
  std::string identity;
  std::string node;     ///< the name by which the scheduler knows this node
  std::string machine;  ///< the same for every process on one running kernel
  /// Where srun put the ranks, in its own notation. Both are empty under other launchers.
  std::string slurm_nodes;
  std::string slurm_counts;
};

/// A variable's value; empty if it is not set.
using Environment = std::function<std::string(const std::string&)>;

/// Reads the variables of the innermost launcher. Throws Error if there is none, or for bad values.
Launch read_launch(const Environment& env, const std::string& host_name,
                   const std::string& boot_id);

/// How many ranks each node should have; empty if the launcher does not say.
std::map<std::string, std::size_t> expected_ranks(const Launch& launch);

/// Replaces what cannot be part of a host name, so that a list of names is safe to paste.
std::string as_node_name(std::string_view text);

/// "rank 3", "ranks 1-4, 7", of numbers in ascending order.
std::string name_ranks(const std::vector<std::size_t>& ranks);

}  // namespace ibdetect::fabric
