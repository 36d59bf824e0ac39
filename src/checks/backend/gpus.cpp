#include "checks/backend/gpus.h"

#include "checks/backend/toolkit.h"
#include "checks/device/kernel.h"
#include "support/path.h"

namespace ibdetect {
namespace {

std::string hex_digits(int value, int width) {
  std::string text;
  for (; width > 0 || value > 0; --width, value >>= 4) {
    text.insert(0, 1, "0123456789abcdef"[value & 0xf]);
  }
  return text;
}

/// Applies a list such as CUDA_VISIBLE_DEVICES to the GPUs that are still visible. Entries are
/// indices or prefixes of `ids`, and the first that names no GPU ends the list.
void apply_visibility(Host& host, const std::string& variable, const Strings& ids,
                      GpuFacts& facts) {
  const Answer setting = host.ask(Query::env, variable);
  if (!setting.ok()) return;
  std::vector<std::size_t> before;
  for (std::size_t i = 0; i < facts.gpus.size(); ++i) {
    if (facts.gpus[i].visible) before.push_back(i);
  }
  std::vector<std::size_t> kept;
  for (const std::string& word : split(setting.text, ", ")) {
    // Which GPU holds a MIG instance, or has an id that we did not read, is not known.
    if (word.starts_with("MIG-") || (word.starts_with("GPU-") && ids.empty())) return;
    const std::size_t count = kept.size();
    const auto index = leading_number(word);
    if (index && *index < before.size()) kept.push_back(before[*index]);
    for (std::size_t i = 0; !index && i < ids.size() && kept.size() == count; ++i) {
      if (ids[i].starts_with(word)) kept.push_back(i);
    }
    if (kept.size() == count) break;
    if (index && variable == "CUDA_VISIBLE_DEVICES" && !ids.empty()) {
      facts.order_is_sure = host.env("CUDA_DEVICE_ORDER") == "PCI_BUS_ID";
    }
  }
  for (std::size_t i = 0; i < facts.gpus.size(); ++i)
    facts.gpus[i].visible = std::ranges::contains(kept, i);
}

void add_gpu(Host& host, const Accelerator& gpu, GpuFacts& facts) {
  facts.gpus.push_back({gpu, true, {}});
  if (!gpu.pci_address.empty())
    facts.gpus.back().place = pci_place(host, "/sys/bus/pci/devices/" + gpu.pci_address);
}

/// The UUID as CUDA_VISIBLE_DEVICES spells it, or an empty string. A Jetson prints no prefix.
std::string gpu_uuid(const std::string& cell) {
  if (cell.starts_with("GPU-")) return cell;
  return cell.find_first_not_of("0123456789abcdef") == 8 && cell[8] == '-' ? "GPU-" + cell : "";
}

/// Lists the GPUs, and returns their UUIDs.
Strings ask_nvidia_smi(Host& host, GpuFacts& facts) {
  const std::string tool = host.find_program("nvidia-smi");
  if (tool.empty()) return {};
  const auto query = [&](const std::string& fields) -> const Process& {
    const std::string argument = "--query-gpu=uuid,pci.bus_id,driver_version," + fields;
    return host.run({"nvidia-smi " + fields, {tool, argument, "--format=csv,noheader"}});
  };
  const Process* run = &query("compute_cap,name");
  const bool has_capability = !(run->out + run->err).contains("not a valid field");
  if (!has_capability) run = &query("name");  // drivers before 510

  Strings uuids;
  Strings complaints;
  const std::size_t name_at = has_capability ? 4 : 3;
  for (const std::string& line : split(run->out, "\n")) {
    Strings cells = split(line, ",");
    if (cells.size() <= name_at || gpu_uuid(cells[0]).empty()) {
      complaints.push_back(line);
      continue;
    }
    if (uuids.size() >= 1024) break;
    for (std::string& cell : cells) cell = excerpt(cell);
    const std::string address = lower(cells[1].substr(cells[1].size() > 12 ? 4 : 0));
    const std::string arch = has_capability ? replace_all(first_version(cells[3]), ".", "") : "";
    add_gpu(host, {cells[name_at], arch, address.contains(':') ? address : ""}, facts);
    facts.driver_version = first_version(cells[2]);
    uuids.push_back(gpu_uuid(cells[0]));
  }
  const std::string complaint = join(complaints, "\n") + "\n" + run->err;
  const bool failed = run->code != 0 || complaint.contains("Unable to determine");
  if (run->ending != Ending::exited) {
    facts.complete = false;
    facts.problem = "nvidia-smi did not finish";
  } else if (failed && !complaint.contains("No devices were found")) {
    facts.problem = "nvidia-smi says: " + excerpt(trim(complaint));
  }
  return uuids;
}

std::string find_stub_driver(Host& host) {
  for (const std::string& dir : host.path_list("LD_LIBRARY_PATH")) {
    const std::string driver = host.real_path(join_path(dir, "libcuda.so.1"));
    if (!driver.empty()) return name_of(parent_of(driver)) == "stubs" ? dir : "";
    if (name_of(dir) == "stubs" && host.exists(join_path(dir, "libcuda.so"))) return dir;
  }
  return {};
}

/// The first snapshots were not asked this, so no answer must leave no gap in the evidence.
CompatDriver find_compat_driver(Host& host, const std::string& kernel_version) {
  const auto driver_in = [&](const std::string& dir, bool is_loaded) {
    const std::string file = host.answer(Query::real_path, join_path(dir, "libcuda.so.1")).text;
    return CompatDriver{dir, first_version(after(name_of(file), ".so.")), is_loaded};
  };
  for (const std::string& dir : host.path_list("LD_LIBRARY_PATH")) {
    const CompatDriver found = driver_in(dir, true);
    if (natural_less(kernel_version, found.version)) return found;
    if (!found.version.empty()) break;
  }
  // NVIDIA's container toolkit adds the folder to the loader's cache.
  for (const char* name : {"/compat", "/compat/lib.real"}) {
    for (const std::string& root :
         {later_variable(host, "CUDA_HOME"), std::string("/usr/local/cuda")}) {
      CompatDriver found = driver_in(root + name, false);
      if (root.empty() || !natural_less(kernel_version, found.version)) continue;
      found.is_loaded =
          !host.answer(Query::search, name + std::string("/libcuda.so.1 /etc/ld.so.cache"))
               .text.empty();
      return found;
    }
  }
  return {};
}

int kfd_property(std::string_view properties, const std::string& name) {
  while (!properties.empty()) {
    const std::string_view line = next_line(properties);
    if (line.starts_with(name + " ")) return leading_int(line.substr(name.size())).value_or(0);
  }
  return 0;
}

/// The architecture that ROCm takes the GPU for: 11.0.0 or 110000 is gfx1100, and 9.0.10 is gfx90a.
std::string gfx_name(Host& host, const std::string& node, int target) {
  const std::string variable = "HSA_OVERRIDE_GFX_VERSION";
  const Strings wished = split(first_version(or_else(later_variable(host, variable + "_" + node),
                                                     later_variable(host, variable))),
                               ".");
  if (wished.size() == 3) {
    target = 0;
    for (const std::string& number : wished)
      target = target * 100 + leading_int(number).value_or(0) % 100;
  }
  if (target == 0) return {};
  return "gfx" + std::to_string(target / 10000 % 100) + hex_digits(target / 100 % 100, 1) +
         hex_digits(target % 100, 1);
}

}  // namespace

GpuFacts probe_nvidia(Host& host) {
  const EvidenceScope evidence(host);
  GpuFacts facts;
  facts.driver_version = first_version(host.lines("/proc/driver/nvidia/version", {"NVRM"}));
  const Strings uuids = ask_nvidia_smi(host, facts);
  if (uuids.empty()) {
    for (const std::string& address : host.list("/proc/driver/nvidia/gpus")) {
      const std::string model =
          host.lines("/proc/driver/nvidia/gpus/" + address + "/information", {"Model:"});
      add_gpu(host, {excerpt(after(model, ":")), {}, address}, facts);
    }
  }
  apply_visibility(host, "CUDA_VISIBLE_DEVICES", uuids, facts);
  facts.stub_driver = find_stub_driver(host);
  if (!facts.driver_version.empty()) facts.compat = find_compat_driver(host, facts.driver_version);
  facts.complete = facts.complete && evidence.is_complete();
  return facts;
}

GpuFacts probe_amd(Host& host) {
  const EvidenceScope evidence(host);
  GpuFacts facts;
  const std::string nodes = "/sys/class/kfd/kfd/topology/nodes";
  for (const std::string& node : host.list(nodes)) {
    const std::string properties =
        host.lines(join_path(nodes, node) + "/properties",
                   {"simd_count", "gfx_target_version", "domain", "location_id"});
    if (kfd_property(properties, "simd_count") == 0) continue;  // a CPU, or hidden from us
    const int target = kfd_property(properties, "gfx_target_version");
    const int location = kfd_property(properties, "location_id");
    const std::string address =
        hex_digits(kfd_property(properties, "domain"), 4) + ":" + hex_digits(location >> 8, 2) +
        ":" + hex_digits(location >> 3 & 0x1f, 2) + "." + hex_digits(location & 7, 1);
    add_gpu(host, {"AMD GPU", gfx_name(host, node, target), address}, facts);
  }
  if (!facts.gpus.empty()) {
    facts.driver_version = host.value("/sys/module/amdgpu/version");
    facts.kfd_access = host.ask(Query::access, "/dev/kfd").outcome;
    apply_visibility(host, "ROCR_VISIBLE_DEVICES", {}, facts);
    // HIP reads its own variable, else CUDA's, and ignores one that is empty.
    const char* variable =
        host.env_set("HIP_VISIBLE_DEVICES") ? "HIP_VISIBLE_DEVICES" : "CUDA_VISIBLE_DEVICES";
    if (host.env_set(variable)) apply_visibility(host, variable, {}, facts);
  }
  facts.complete = evidence.is_complete();
  return facts;
}

PciPlace pci_place(Host& host, const std::string& sysfs_dir) {
  return {host.real_path(sysfs_dir), host.value(sysfs_dir + "/numa_node")};
}

}  // namespace ibdetect
