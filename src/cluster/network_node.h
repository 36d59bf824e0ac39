#pragma once

#include "cluster/network.h"
#include "model/examination.h"

namespace ibdetect {

/// What one replayed snapshot shows of its node's network. The name is left for the caller.
NetworkNode network_node(const Examination& examination, const std::string& host_name);

bool has_failed_traffic_test(const Examination& examination);

}  // namespace ibdetect
