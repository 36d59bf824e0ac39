#pragma once

#include "fabric/agreement.h"

// Which nodes test each other, and whom the results blame. Everything here is pure.
namespace ibdetect::fabric {

/// Two nodes that write to each other. A lone node is linked to itself.
struct Link {
  std::size_t one = 0;
  std::size_t other = 0;
  std::string failure;  ///< empty unless it was tested and failed
};
using Links = std::vector<Link>;

/// Each node with its two neighbours in a ring, and with two distant nodes. The distant links
/// cross switches, and keep the good nodes joined when several are bad.
Links first_links(std::size_t nodes);

/// Links from the nodes that `tested` left cut off to nodes that are known to work. They clear a
/// good node whose partners were all bad.
Links second_opinions(std::size_t nodes, const Links& tested);

/// The nodes outside the largest group that working links join. Where a link fails inside that
/// group, a node with several such links is blamed, and otherwise both ends.
NodeSet blame(std::size_t nodes, const Links& tested);

}  // namespace ibdetect::fabric
