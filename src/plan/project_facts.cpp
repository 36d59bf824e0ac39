#include "plan/project_facts.h"

#include "checks/cuda/cuda.h"
#include "checks/rocm/rocm.h"
#include "support/path.h"

namespace ibdetect::fact {
namespace {

const Backend& backend_of(const Examination& seen, Feature feature) {
  return seen.report.backends.at(feature.check);
}

Part part_of(const Examination& seen, Feature feature) {
  if (feature.check != feature::infiniband.check) return whole_part(seen, feature);
  const auto& verbs = seen.report.verbs;
  return verbs ? Part{verbs->version, verbs->include_dir, verbs->library} : Part{};
}

}  // namespace

bool is_whole(const Part& part) {
  return !part.include_dir.empty() && !part.library.empty() && cmake_can_carry(part.include_dir) &&
         cmake_can_carry(part.library);
}

Part whole_part(const Examination& seen, Feature feature) {
  const auto& parts = backend_of(seen, feature).parts;
  const auto part = parts.find(std::string(feature.part));
  return part != parts.end() && is_whole(part->second) ? part->second : Part{};
}

std::string include_dir(const Examination& seen, Feature feature) {
  return part_of(seen, feature).include_dir;
}

std::string library(const Examination& seen, Feature feature) {
  return part_of(seen, feature).library;
}

std::string root(const Examination& seen, Feature feature) {
  return backend_of(seen, feature).root;
}

std::string compiler(const Examination& seen, Feature feature) {
  return backend_of(seen, feature).compiler;
}

std::string language_compiler(const Examination& seen, Feature feature) {
  return toolkit_of(seen.facts, feature.check).language_compiler;
}

std::string hip_policy_version(const Examination& seen, Feature /*feature*/) {
  return seen.facts.get<HipFacts>().policy_version;
}

std::string nvcc(const Examination& seen, Feature /*feature*/) {
  const Strings& command = seen.facts.get<CudaBuild>().compiler;
  const bool is_nvcc = !command.empty() && !name_of(command[0]).contains("clang");
  return is_nvcc ? command[0] : compiler(seen, feature::cuda);
}

std::string nvcc_with_arguments(const Examination& seen, Feature /*feature*/) {
  return join(seen.facts.get<CudaBuild>().compiler, ";");
}

std::string host_compiler(const Examination& seen, Feature /*feature*/) {
  const KernelProof& proof = seen.facts.get<CudaBuild>().proof;
  return proof.has_failed() ? "" : proof.host_compiler;
}

std::string dirs_to_exclude(const Examination& seen, Feature feature) {
  if (feature.check == Check::rocm) return join(seen.facts.get<HipFacts>().dirs_to_exclude, ";");
  const KernelProof& proof = seen.facts.get<CudaBuild>().proof;
  return proof.has_failed() ? "" : join(proof.dirs_to_exclude, ";");
}

std::string findcuda_root(const Examination& seen, Feature /*feature*/) {
  const std::string headers = include_dir(seen, feature::cudart);
  return headers.empty() ? "" : parent_of(headers);
}

std::string architectures(const Examination& seen, Feature feature) {
  return join(backend_of(seen, feature).architectures, ";");
}

}  // namespace ibdetect::fact
