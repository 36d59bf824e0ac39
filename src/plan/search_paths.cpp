// The facts that lead a project's own searches and sub-builds to what we tried.
#include "checks/build/facts.h"
#include "checks/cuda/cuda.h"
#include "checks/ipu/ipu.h"
#include "checks/rocm/rocm.h"
#include "plan/link_recipe.h"
#include "plan/project_facts.h"
#include "support/path.h"

namespace ibdetect::fact {
namespace {

/// Whether CMake's own search could come upon another libibverbs than the one that we proved.
bool has_rival(const Examination& seen) {
  const auto& candidates = seen.facts.get<BuildFacts>().candidates;
  return std::ranges::any_of(candidates, [&](const Candidate& candidate) {
    return candidate.source == Source::given_root ||
           (candidate.is_library() && candidate.library != library(seen, feature::infiniband));
  });
}

bool is_uncommon(const Examination& seen) {
  return has_rival(seen) || !is_system_library(library(seen, feature::infiniband)) ||
         include_dir(seen, feature::infiniband) != "/usr/include";
}

}  // namespace

std::string link_items(const Examination& seen, Feature /*feature*/) {
  return join(cmake_link_items(seen), ";");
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

std::string exact_dirs(const Examination& seen, Feature feature) {
  return library_dir(seen, feature) + ":" + include_dir(seen, feature);
}

std::string include_dirs(const Examination& seen, Feature feature) {
  Strings dirs;
  for (const auto& [name, part] : seen.report.backends.at(feature.check).parts) {
    if (is_whole(part)) add_once(dirs, part.include_dir);
  }
  return join(dirs, ":");
}

std::string library_dirs(const Examination& seen, Feature feature) {
  Strings dirs;
  for (const auto& [name, part] : seen.report.backends.at(feature.check).parts) {
    if (is_whole(part)) add_once(dirs, parent_of(part.library));
  }
  return join(dirs, ":");
}

std::string program_dir(const Examination& seen, Feature feature) {
  return join_path(root(seen, feature), "bin");
}

std::string poplar_prefixes(const Examination& seen, Feature feature) {
  return prefix(seen, feature::popart) + ":" + root(seen, feature);
}

std::string poplar_python_dirs(const Examination& seen, Feature feature) {
  const std::string poplar = root(seen, feature);
  return prefix(seen, feature::popart) + "/python:" + poplar + "/python:" + poplar + "/lib/python";
}

std::string root_that_keeps_nvcc(const Examination& seen, Feature feature) {
  const std::string root = findcuda_root(seen, feature);
  return nvcc(seen, feature) == join_path(root, "bin/nvcc") ? "" : root;
}

std::string language_compiler_dir(const Examination& seen, Feature /*feature*/) {
  return seen.facts.get<HipFacts>().plain_clang_dir;
}

std::string hip_device_libraries(const Examination& seen, Feature /*feature*/) {
  return seen.facts.get<HipFacts>().hidden_device_libraries;
}

std::string users_cuda_flags(const Examination& seen, Feature /*feature*/) {
  return or_else(seen.facts.user["CMAKE_CUDA_FLAGS"], seen.facts.user["CUDAFLAGS"]);
}

std::string last_flags_for_nvcc(const Examination& seen, Feature feature) {
  const std::string& users = seen.facts.user["NVCC_APPEND_FLAGS"];
  const std::string hosts = host_compiler(seen, feature);
  // nvcc splits this variable at every space, and knows no quotes.
  if (hosts.empty() || hosts.contains(' ') || users.contains("-ccbin")) return {};
  return std::string(trim(users + " -ccbin=" + hosts));
}

std::string switches_for_sub_builds(const Examination& seen, Feature feature) {
  Strings switches;
  for (const auto& [name, value] :
       {std::pair{"CUDA_HOST_COMPILER", host_compiler(seen, feature)},
        {"CMAKE_CUDA_HOST_COMPILER", host_compiler(seen, feature)},
        {"CUDA_NVCC_EXECUTABLE", nvcc(seen, feature)},
        {"CUDA_TOOLKIT_ROOT_DIR_INTERNAL", findcuda_root(seen, feature)}}) {
    if (!value.empty()) switches.push_back(std::string("-D") + name + "=" + value);
  }
  return join(switches, ";");
}

}  // namespace ibdetect::fact
