#pragma once

#include "plan/project.h"

// The values that the projects' switches take. Each is a Fact.
namespace ibdetect::fact {

// Of libibverbs, or of a backend's part.
std::string include_dir(const Examination& seen, Feature feature);
std::string library(const Examination& seen, Feature feature);
/// For libibverbs: the library and all that goes with it, as a CMake list.
std::string link_items(const Examination& seen, Feature feature);
std::string library_dir(const Examination& seen, Feature feature);
std::string prefix(const Examination& seen, Feature feature);
/// Its two folders, for <Package>_ROOT in the environment. Only that comes before Python's prefix
/// in PyTorch's searches.
std::string exact_dirs(const Examination& seen, Feature feature);
/// Empty unless the library is in the prefix's lib64.
std::string lib64_prefix(const Examination& seen, Feature feature);

// Search paths that lead to libibverbs. Each moves every other search too, so it is empty unless
// CMake could otherwise stray.
std::string uncommon_include_dir(const Examination& seen, Feature feature);
std::string uncommon_library_dir(const Examination& seen, Feature feature);
std::string dirs_to_beat_prefixes(const Examination& seen, Feature feature);

// Of a backend.
std::string root(const Examination& seen, Feature feature);
std::string compiler(const Examination& seen, Feature feature);
std::string include_dirs(const Examination& seen, Feature feature);
std::string library_dirs(const Examination& seen, Feature feature);
std::string hip_device_libraries(const Examination& seen, Feature feature);
std::string hip_policy_version(const Examination& seen, Feature feature);
std::string program_dir(const Examination& seen, Feature feature);
std::string poplar_prefixes(const Examination& seen, Feature feature);
std::string poplar_python_dirs(const Examination& seen, Feature feature);
/// The folder that holds CUDA's include and lib, which CMake's old FindCUDA takes for the root.
std::string findcuda_root(const Examination& seen, Feature feature);
/// FindCUDA forgets the nvcc that it was given unless it seems to have seen the root before, and
/// then takes the root's own, which in conda cannot compile. Empty where the root's own is right.
std::string root_that_keeps_nvcc(const Examination& seen, Feature feature);
std::string nvcc(const Examination& seen, Feature feature);  ///< the one that was tried
std::string nvcc_with_arguments(const Examination& seen, Feature feature);
std::string host_compiler(const Examination& seen, Feature feature);
/// The host compiler's folders, where CMake would let their older libstdc++ into each link.
std::string dirs_to_exclude(const Examination& seen, Feature feature);
std::string users_cuda_flags(const Examination& seen, Feature feature);
/// For NVCC_APPEND_FLAGS, which overrules a makefile that names the host compiler itself.
std::string last_flags_for_nvcc(const Examination& seen, Feature feature);
/// nvcc and its host compiler, as a list of -D switches for a nested CMake build.
std::string switches_for_sub_builds(const Examination& seen, Feature feature);
std::string language_compiler(const Examination& seen, Feature feature);
std::string language_compiler_dir(const Examination& seen, Feature feature);

// A backend's architectures, in each project's spelling.
std::string architectures(const Examination& seen, Feature feature);        ///< 80-real;90
std::string comma_architectures(const Examination& seen, Feature feature);  ///< gfx90a,gfx942
std::string torch_architectures(const Examination& seen, Feature feature);  ///< 8.0;9.0+PTX
/// As `architectures`, but a broad list asks only for the PTX that a GPU would load.
std::string cmake_cuda_architectures(const Examination& seen, Feature feature);
/// 80;90. The default list ends at 90, because not every Paddle builds for more.
std::string paddle_architectures(const Examination& seen, Feature feature);
/// Those of them whose PTX is wanted too, because a GPU may have no native code.
std::string paddle_ptx_architectures(const Examination& seen, Feature feature);
/// 80,90, without any below `flexflow_oldest`.
std::string flexflow_architectures(const Examination& seen, Feature feature);
inline constexpr const char* flexflow_oldest = "60";
/// CUDA's architectures from `oldest` on, without -real or -virtual.
Strings cuda_architectures_from(const Examination& seen, const std::string& oldest);

/// Whether the part has headers and a library, at paths that a build can be given.
bool is_whole(const Part& part);
/// A backend's part, or an empty one if it is missing or not whole.
Part whole_part(const Examination& seen, Feature feature);

}  // namespace ibdetect::fact
