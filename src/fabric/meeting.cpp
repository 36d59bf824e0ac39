#include "fabric/meeting.h"

#include <fcntl.h>
#include <sys/utsname.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "fabric/folder.h"
#include "fabric/stop.h"
#include "host/files.h"
#include "ibdetect/detect.h"
#include "support/path.h"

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

void require_folder(const fabric::Rank& self) {
  const std::string& folder = self.request.folder;
  const auto usable = [&] { return ::access((folder + "/.").c_str(), R_OK | W_OK | X_OK) == 0; };
  if (usable()) return;
  // NFS may remember from an earlier try that the folder was missing. Opening its parent ends that.
  std::error_code ignored;
  const std::string whole = tidy_path(std::filesystem::absolute(folder, ignored).string());
  const Descriptor parent(::open(parent_of(whole).c_str(), O_DIRECTORY | O_CLOEXEC));
  if (!usable()) fabric::throw_unusable(self, "write to", folder, errno);
}

}  // namespace

FabricFacts meet_peers(const FabricRequest& request) {
  const fabric::Rank self(request, this_launch());
  FabricFacts facts;
  try {
    require_folder(self);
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
