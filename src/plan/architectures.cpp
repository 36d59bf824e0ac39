#include "checks/cuda/cuda.h"
#include "plan/project_facts.h"

namespace ibdetect::fact {
namespace {

const Strings& architectures_of(const Examination& seen, Feature feature) {
  return seen.report.backends.at(feature.check).architectures;
}

bool is_broad(const Examination& seen) {
  return is_broad_cuda_list(toolkit_of(seen.facts, Check::cuda), seen.notes);
}

bool is_assumed(const Examination& seen) {
  return is_broad(seen) &&
         !lower(toolkit_of(seen.facts, Check::cuda).user_architectures).contains("all");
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
  const Strings ptx = wanted_ptx(seen);
  for (std::string& entry : entries) {
    if (is_broad(seen) && !std::ranges::contains(ptx, entry)) entry += "-real";
  }
  return join(entries, ";");
}

std::string paddle_architectures(const Examination& seen, Feature /*feature*/) {
  Strings entries;
  for (const std::string& entry : cuda_architectures_from(seen, "0")) {
    const int number = leading_int(entry).value_or(0);
    if (number <= 90 || !is_assumed(seen)) add_once(entries, std::to_string(number));
  }
  return join(entries, ";");
}

std::string paddle_ptx_architectures(const Examination& seen, Feature feature) {
  const Strings built = split(paddle_architectures(seen, feature), ";");
  return is_assumed(seen) && !built.empty() ? built.back() : join(wanted_ptx(seen), ";");
}

std::string comma_architectures(const Examination& seen, Feature feature) {
  return join(architectures_of(seen, feature), ",");
}

std::string flexflow_architectures(const Examination& seen, Feature /*feature*/) {
  return join(cuda_architectures_from(seen, flexflow_oldest), ",");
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
