#include "plan/project_facts.h"

#include "support/path.h"

namespace ibdetect::fact {
namespace {

const Backend& backend_of(const Examination& seen, Feature feature) {
  return seen.report.backends.at(feature.check);
}

Part part_of(const Examination& seen, Feature feature) {
  if (feature == feature::infiniband) {
    const Verbs verbs = seen.report.verbs.value_or(Verbs{});
    return {verbs.version, verbs.include_dir, verbs.library};
  }
  const auto& parts = backend_of(seen, feature).parts;
  const auto part = parts.find(std::string(feature.part));
  return part != parts.end() && is_whole(part->second) ? part->second : Part{};
}

/// Whether CMake's own search could come upon another libibverbs than the one that we proved.
bool has_rival(const Examination& seen) {
  const auto& candidates = seen.facts.build.candidates;
  return std::any_of(candidates.begin(), candidates.end(), [&](const Candidate& candidate) {
    return candidate.source == Source::given_root ||
           (candidate.is_library() && candidate.library != library(seen, feature::infiniband));
  });
}

bool is_uncommon(const Examination& seen) {
  const Part verbs = part_of(seen, feature::infiniband);
  return has_rival(seen) || !is_system_library(verbs.library) ||
         verbs.include_dir != "/usr/include";
}

}  // namespace

bool is_whole(const Part& part) {
  return !part.include_dir.empty() && !part.library.empty() && cmake_can_carry(part.include_dir) &&
         cmake_can_carry(part.library);
}

std::string include_dir(const Examination& seen, Feature feature) {
  return part_of(seen, feature).include_dir;
}

std::string library(const Examination& seen, Feature feature) {
  return part_of(seen, feature).library;
}

std::string library_dir(const Examination& seen, Feature feature) {
  return parent_of(library(seen, feature));
}

std::string prefix(const Examination& seen, Feature feature) {
  return prefix_of(library_dir(seen, feature));
}

std::string lib64_prefix(const Examination& seen, Feature feature) {
  return name_of(library_dir(seen, feature)) == "lib64" ? prefix(seen, feature) : "";
}

std::string uncommon_include_dir(const Examination& seen, Feature feature) {
  return is_uncommon(seen) ? include_dir(seen, feature) : "";
}

std::string uncommon_library_dir(const Examination& seen, Feature feature) {
  return is_uncommon(seen) ? library_dir(seen, feature) : "";
}

std::string dirs_to_beat_prefixes(const Examination& seen, Feature feature) {
  if (!has_rival(seen) || seen.facts.user["CMAKE_PREFIX_PATH"].empty()) return {};
  return library_dir(seen, feature) + ";" + include_dir(seen, feature);
}

// Newer PyTorch puts Python's prefix before every CMAKE_* path, and only a package's own root
// variable comes earlier.
std::string dirs_to_beat_conda(const Examination& seen, Feature feature) {
  const std::string& conda = seen.facts.user["CONDA_PREFIX"];
  if (conda.empty() || is_within(library_dir(seen, feature), conda)) return {};
  return library_dir(seen, feature) + ":" + include_dir(seen, feature);
}

std::string root(const Examination& seen, Feature feature) {
  return backend_of(seen, feature).root;
}

std::string compiler(const Examination& seen, Feature feature) {
  return backend_of(seen, feature).compiler;
}

std::string include_dirs(const Examination& seen, Feature feature) {
  Strings dirs;
  for (const auto& [name, part] : backend_of(seen, feature).parts) {
    if (is_whole(part)) add_once(dirs, part.include_dir);
  }
  return join(dirs, ":");
}

std::string library_dirs(const Examination& seen, Feature feature) {
  Strings dirs;
  for (const auto& [name, part] : backend_of(seen, feature).parts) {
    if (is_whole(part)) add_once(dirs, parent_of(part.library));
  }
  return join(dirs, ":");
}

std::string findcuda_root(const Examination& seen, Feature /*feature*/) {
  const std::string headers = include_dir(seen, feature::cudart);
  return headers.empty() ? "" : parent_of(headers);
}

std::string root_that_keeps_nvcc(const Examination& seen, Feature feature) {
  const std::string root = findcuda_root(seen, feature);
  return compiler(seen, feature) == join_path(root, "bin/nvcc") ? "" : root;
}

std::string host_compiler(const Examination& seen, Feature feature) {
  return seen.facts.toolkits.at(feature.check).host_compiler_path;
}

std::string hip_clang(const Examination& seen, Feature feature) {
  return seen.facts.toolkits.at(feature.check).hip_clang;
}

std::string hip_clang_dir(const Examination& seen, Feature feature) {
  const std::string clang = hip_clang(seen, feature);
  return clang.empty() ? "" : parent_of(clang);
}

}  // namespace ibdetect::fact
