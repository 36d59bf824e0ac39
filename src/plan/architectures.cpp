#include "checks/cuda/cuda.h"
#include "plan/project_facts.h"

namespace ibdetect::fact {
namespace {

const Strings& architectures_of(const Examination& seen, Feature feature) {
  return seen.report.backends.at(feature.check).architectures;
}

std::string without_suffix(const std::string& entry) { return entry.substr(0, entry.find('-')); }

/// CMake makes PTX for every entry that is not -real. The other builds make it only on request, and
/// it is large, so they are asked only for what a GPU would load.
Strings wanted_ptx(const Examination& seen) {
  Strings wanted;
  Strings portable;  // 90a and its like run on one architecture only
  for (const std::string& entry : architectures_of(seen, feature::cuda)) {
    if (entry.ends_with("-virtual")) add_once(wanted, without_suffix(entry));
    if (is_digit(entry.back())) portable.push_back(entry);
  }
  if (portable.empty()) return wanted;
  sort_naturally(portable);

  Strings gpus;
  for (const Machine& machine : seen.facts.machines)
    gpus.append_range(machine.get<Gpus>().nvidia.architectures());
  for (const std::string& gpu : gpus) {
    const auto above = std::ranges::upper_bound(portable, gpu, natural_less);
    if (above != portable.begin() && *(above - 1) != gpu) add_once(wanted, *(above - 1));
  }
  const bool is_for_known_gpus = !gpus.empty() && !std::ranges::contains(gpus, "") &&
                                 toolkit_of(seen.facts, Check::cuda).user_architectures.empty();
  if (!is_for_known_gpus) add_once(wanted, portable.back());
  return wanted;
}

}  // namespace

Strings cuda_architectures_from(const Examination& seen, const std::string& oldest) {
  Strings kept;
  for (const std::string& entry : architectures_of(seen, feature::cuda)) {
    if (!natural_less(entry, oldest)) add_once(kept, without_suffix(entry));
  }
  return kept;
}

std::string cmake_cuda_architectures(const Examination& seen, Feature feature) {
  Strings entries = architectures_of(seen, feature);
  const bool is_broad = is_broad_cuda_list(toolkit_of(seen.facts, Check::cuda), seen.notes);
  const Strings ptx = wanted_ptx(seen);
  for (std::string& entry : entries) {
    if (is_broad && !std::ranges::contains(ptx, entry)) entry += "-real";
  }
  return join(entries, ";");
}

std::string flags_for_specific_architectures(const Examination& seen, Feature /*feature*/) {
  std::string flags;
  for (const std::string& entry : cuda_architectures_from(seen, "0")) {
    if (entry.ends_with('a')) flags += " -gencode arch=compute_" + entry + ",code=sm_" + entry;
  }
  if (flags.empty()) return flags;
  const UserSettings& user = seen.facts.user;
  const std::string users = or_else(user["CMAKE_CUDA_FLAGS"], user["CUDAFLAGS"]);
  return users.contains(trim(flags)) ? users : std::string(trim(users + flags));
}

std::string plain_architectures(const Examination& seen, Feature /*feature*/) {
  return join(cuda_architectures_from(seen, "0"), ";");
}

std::string comma_architectures(const Examination& seen, Feature feature) {
  return join(architectures_of(seen, feature), ",");
}

std::string flexflow_architectures(const Examination& seen, Feature /*feature*/) {
  return join(cuda_architectures_from(seen, flexflow_oldest), ",");
}

std::string ptx_architectures(const Examination& seen, Feature /*feature*/) {
  return join(wanted_ptx(seen), ";");
}

std::string torch_architectures(const Examination& seen, Feature /*feature*/) {
  const Strings ptx = wanted_ptx(seen);
  Strings dotted;
  for (std::string architecture : cuda_architectures_from(seen, "0")) {
    const char* suffix = std::ranges::contains(ptx, architecture) ? "+PTX" : "";
    dotted.push_back(architecture.insert(architecture.find_last_of("0123456789"), ".") + suffix);
  }
  return join(dotted, ";");
}

}  // namespace ibdetect::fact
