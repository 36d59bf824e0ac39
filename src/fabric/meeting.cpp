#include "fabric/meeting.h"

#include <sys/utsname.h>

#include <cerrno>
#include <cstdlib>

#include "fabric/folder.h"
#include "fabric/stop.h"
#include "host/files.h"
#include "ibdetect/detect.h"

namespace ibdetect {
namespace {

fabric::Launch this_launch() {
  const auto env = [](const std::string& name) -> std::string {
    const char* value = std::getenv(name.c_str());
    return value == nullptr ? "" : value;
  };
  utsname system{};
  ::uname(&system);
  const Answer boot = read_file("/proc/sys/kernel/random/boot_id", 64);
  return fabric::read_launch(env, system.nodename, boot.ok() ? std::string(trim(boot.text)) : "");
}

}  // namespace

FabricFacts meet_peers(const FabricRequest& request) {
  const fabric::Rank self(request, this_launch());
  FabricFacts facts;
  try {
    if (::access((request.folder + "/.").c_str(), R_OK | W_OK | X_OK) != 0) {
      fabric::throw_unusable(self, "write to", request.folder, errno);
    }
    facts = self.launch.rank == 0 ? fabric::lead(self) : fabric::follow(self);
  } catch (const fabric::Stop& stop) {
    facts = stop.facts;
  }
  facts.ranks = self.launch.size;
  self.show({});
  if (self.cancelled()) throw Error("the run was cancelled");
  return facts;
}

}  // namespace ibdetect
