#pragma once

#include "checks/port/port.h"
#include "checks/port/selection.h"

namespace ibdetect {

/// Some ports of a ranking.
using Ports = std::vector<const RankedPort*>;

template <class Predicate>
Ports only(const Ports& ports, Predicate keep) {
  Ports kept;
  for (const RankedPort* port : ports) {
    if (keep(*port)) kept.push_back(port);
  }
  return kept;
}

std::string port_names(const Ports& ports);
std::string address_fix(const Platform& platform, const RatedPort& port);

/// Gives one finding for each kind of fault among `ports`. With `is_decisive`, no other port will
/// do, and each fails the check.
void explain_port_faults(const Machine& machine, const Ports& ports, bool is_decisive,
                         Judgement& judgement);

std::string memlock_fix(const Platform& platform, const Memlock& memlock, std::uint64_t needed);

}  // namespace ibdetect
