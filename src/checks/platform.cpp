#include "checks/platform.h"

namespace ibdetect {
namespace {

Platform::Family distribution_family(Host& host) {
  std::string release = host.lines("/etc/os-release", {"ID=", "ID_LIKE="});
  if (release.empty()) release = host.lines("/usr/lib/os-release", {"ID=", "ID_LIKE="});
  for (const std::string& word : split(lower(release), "=\"' \r\n")) {
    if (word == "debian" || word == "ubuntu") return Platform::Family::debian;
    if (word == "rhel" || word == "fedora" || word == "centos") return Platform::Family::redhat;
    if (word.contains("suse") || word == "sles") return Platform::Family::suse;
  }
  return Platform::Family::other;
}

Platform::Launcher find_launcher(Host& host) {
  using Launcher = Platform::Launcher;
  if (host.env_set("KUBERNETES_SERVICE_HOST")) return Launcher::kubernetes;
  if (host.exists("/.dockerenv") || host.exists("/run/.containerenv")) return Launcher::docker;
  if (host.env_set("SLURM_JOB_ID")) return Launcher::slurm;
  // Desktop terminals inherit INVOCATION_ID too, but a service has no TERM.
  if (host.env_set("INVOCATION_ID") && !host.env_set("TERM")) return Launcher::systemd;
  return Launcher::shell;
}

}  // namespace

Platform probe_platform(Host& host) {
  const Strings ids = status_field(host, "Uid:");
  return {distribution_family(host), find_launcher(host), host.env_set("CONDA_PREFIX"),
          !ids.empty() && ids[0] == "0"};
}

Strings status_field(Host& host, const std::string& name) {
  return split(after(host.lines("/proc/self/status", {name}), name), " \t\n");
}

}  // namespace ibdetect
