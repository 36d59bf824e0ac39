#include "detect/gather.h"

#include <functional>

#include "probe/backends/accelerators.h"
#include "probe/compiler.h"
#include "probe/devinfo.h"
#include "probe/elf.h"
#include "probe/gloo.h"
#include "probe/kernel.h"
#include "probe/platform.h"
#include "probe/runtime_library.h"
#include "probe/toolkit.h"
#include "probe/traffic.h"
#include "probe/verbs_search.h"
#include "support/names.h"
#include "verdict/judgement.h"
#include "verdict/selection.h"
#include "verdict/verdict.h"

namespace ibdetect {
namespace {

bool needs_device(Check check) {
  return check == Check::device || check == Check::port || check == Check::traffic ||
         check == Check::gpudirect;
}

std::vector<Check> checks_to_run(const Settings& settings) {
  std::vector<Check> checks;
  const std::vector<Check> deciding = deciding_checks(settings);
  for (const Check check : all_checks) {
    const bool standard = check <= Check::port && settings.chosen_mode() != Mode::off;
    if (settings.stop_early ? has(deciding, check) : standard || settings.asks_for(check)) {
      checks.push_back(check);
    }
  }
  if (std::any_of(checks.begin(), checks.end(), needs_device)) checks.push_back(Check::device);
  return checks;
}

class Gatherer {
 public:
  Gatherer(Host& host, const Settings& settings) : host_(host), settings_(settings) {
    facts_.examined = checks_to_run(settings);
    machine_.settings = settings;
  }

  Facts run(Hardware hardware) {
    if (facts_.examined.empty()) return facts_;
    // IPU-over-Fabric needs a RoCE port.
    const bool wants_rdma =
        hardware != Hardware::never && (wants(Check::device) || wants(Check::ipu));
    begin_search(wants_rdma);
    const bool is_local = hardware == Hardware::always ||
                          (hardware == Hardware::unless_cross && !facts_.compiler.cross);
    tools_.clear();
    if (is_local && wants_rdma) list_tools();
    facts_.platform = machine_.platform = probe_platform(host_);
    if (settings_.stop_early && fails_at_once()) return std::move(facts_);
    if (wants(Check::build)) search_->start_link();

    probe_software();
    if (is_local) probe_accelerators();
    const bool link_decides = tools_.size() > 1 || wants(Check::traffic);
    // Unless the link's result chooses the tool or can end the run, read devices while it runs.
    const bool devices_first = tools_.size() == 1 && !link_decides && !settings_.stop_early;
    if (devices_first) probe_rdma(tools_[0]);
    if (search_ && (wants(Check::build) || link_decides)) facts_.build = search_->finish();
    if (settings_.stop_early && fails_without_hardware()) return std::move(facts_);
    if (is_local && wants_rdma && !devices_first)
      probe_rdma(tools_.size() == 1 ? tools_[0] : search_->tool(facts_.build));
    if (is_local) facts_.machines.push_back(std::move(machine_));
    return std::move(facts_);
  }

 private:
  [[nodiscard]] bool wants(Check check) const { return has(facts_.examined, check); }
  Command command_for(const Tool& tool) {
    return devinfo_command(host_, tool.path, tool.library_dir);
  }

  /// Starts the likely winner's tools while the compiler and pkg-config are still answering.
  void begin_search(bool wants_rdma) {
    facts_.compiler = find_compiler(host_, settings_);
    if (wants_rdma || wants(Check::build)) search_.emplace(host_, settings_, facts_.compiler);
    const bool device_may_settle_it = settings_.stop_early && wants(Check::device);
    if (wants(Check::build) && !device_may_settle_it) search_->start_link();
    if (wants_rdma && !may_be_cross(facts_.compiler)) list_tools();
    describe_compiler(host_, facts_.compiler);
    if (search_) search_->settle();
  }

  void list_tools() {
    const std::size_t gaps = host_.gaps();
    tools_ = search_->possible_tools();
    tools_known_ = host_.gaps() == gaps;
    if (!tools_.empty()) host_.start(command_for(tools_[0]));
  }

  /// The quick ways to a certain failure: nothing to link, or a prompt "no device".
  bool fails_at_once() {
    if (wants(Check::build) && search_->first_library().empty()) {
      facts_.build = search_->finish();
      if (judge_build(facts_, settings_).status == Status::fail) {
        facts_.examined = {Check::build};
        return true;
      }
    }
    if (!wants(Check::device) || tools_.size() != 1 || !host_.ends_at_once(command_for(tools_[0])))
      return false;
    machine_.devinfo = parse_devinfo(host_.run(command_for(tools_[0])));
    machine_.devinfo.path = tools_[0].path;
    if (judge_device(machine_).status != Status::fail) return false;
    auto& examined = facts_.examined;
    examined.erase(std::remove_if(examined.begin(), examined.end(), std::not_fn(needs_device)),
                   examined.end());
    facts_.machines.push_back(std::move(machine_));
    return true;
  }

  /// True if a check that needs no machine has failed, which makes the others moot.
  bool fails_without_hardware() {
    const std::vector<Check> all = facts_.examined;
    auto& examined = facts_.examined;
    examined.erase(std::remove_if(examined.begin(), examined.end(), needs_device), examined.end());
    if (judge(facts_, settings_).outcome == Status::fail) return true;
    examined = all;
    return false;
  }

  void probe_software() {
    const Compiler& compiler = facts_.compiler;
    if (wants(Check::gloo)) facts_.gloo = probe_gloo(host_, settings_, compiler);
    if (wants(Check::cuda)) facts_.toolkits[Check::cuda] = probe_cuda(host_, settings_, compiler);
    if (wants(Check::rocm)) facts_.toolkits[Check::rocm] = probe_rocm(host_, settings_, compiler);
    if (wants(Check::ipu)) facts_.toolkits[Check::ipu] = probe_poplar(host_, settings_, compiler);
  }

  void probe_accelerators() {
    const bool gpudirect = wants(Check::gpudirect);
    if (gpudirect || wants(Check::cuda)) machine_.nvidia = probe_nvidia(host_);
    if (gpudirect || wants(Check::rocm)) machine_.amd = probe_amd(host_);
    if (gpudirect) machine_.peer_memory = probe_peer_memory(host_);
    if (wants(Check::ipu)) machine_.ipu = probe_ipus(host_);
  }

  void probe_rdma(const Tool& tool) {
    DevinfoFacts& devinfo = machine_.devinfo;
    if (!tool.path.empty()) {
      devinfo = parse_devinfo(host_.run(command_for(tool)));
      devinfo.path = tool.path;
    } else if (tools_known_) {
      devinfo.ending = Ending::not_started;
    }
    complete_from_sysfs(host_, devinfo);
    machine_.runtime = probe_runtime_library(host_, search_->first_library());
    machine_.kernel = probe_kernel(host_, devinfo, machine_.runtime);
    machine_.memlock = probe_memlock(host_);
    machine_.arch = arch_name(host_.system("arch"));
    if (wants(Check::gpudirect)) locate_devices(host_, devinfo);
    if (!wants(Check::traffic)) return;
    if (const auto port = select_port(machine_, settings_)) {
      const auto& verbs = facts_.build.verbs;
      machine_.traffic = probe_traffic(
          host_, settings_, *port,
          verbs ? private_library_dir(facts_.compiler, verbs->library) : tool.library_dir);
    }
  }

  Host& host_;
  const Settings& settings_;
  Facts facts_;
  Machine machine_;
  std::optional<VerbsSearch> search_;
  std::vector<Tool> tools_;
  bool tools_known_ = false;
};

}  // namespace

Facts gather(Host& host, const Settings& settings, Hardware hardware) {
  return Gatherer(host, settings).run(hardware);
}

}  // namespace ibdetect
