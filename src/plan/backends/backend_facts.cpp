#include "plan/project_facts.h"

#include "support/path.h"

namespace ibdetect::fact {
namespace {

const Backend& backend_of(const Examination& seen, Feature feature) {
  return seen.report.backends.at(feature.check);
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

std::string root(const Examination& seen, Feature feature) {
  return backend_of(seen, feature).root;
}

std::string compiler(const Examination& seen, Feature feature) {
  return backend_of(seen, feature).compiler;
}

std::string hip_clang(const Examination& seen, Feature feature) {
  return seen.facts.toolkits.at(feature.check).hip_clang;
}

std::string findcuda_root(const Examination& seen, Feature /*feature*/) {
  const std::string headers = include_dir(seen, feature::cudart);
  return headers.empty() ? "" : parent_of(headers);
}

std::string architectures(const Examination& seen, Feature feature) {
  return join(backend_of(seen, feature).architectures, ";");
}

}  // namespace ibdetect::fact
