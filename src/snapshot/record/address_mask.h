#pragma once

#include <map>

#include "model/address.h"

namespace ibdetect {

/// Gives each address a stand-in. Two stand-ins share as many leading bits as the real addresses
/// do, so each stays in its subnet and on its route. An address also keeps its class, such as
/// link-local or 10.0.0.0/8. The other bits come from a fixed pattern and from the order of the
/// calls, so there is no key to guess, and the stand-ins of two masks are unrelated.
class AddressMask {
 public:
  Address operator()(const Address& address);

 private:
  std::map<Address, Address> stand_ins_;
};

}  // namespace ibdetect
