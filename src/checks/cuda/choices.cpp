#include "checks/cuda/choices.h"

#include "checks/backend/toolkit.h"
#include "support/path.h"

namespace ibdetect {

EnabledCuda enabled_cuda(Host& host, const Settings& settings) {
  const auto value_of = [&](const char* name) {
    return enabled_language_value(host, settings, "CUDA", name);
  };
  return {value_of("CMAKE_CUDA_COMPILER"), value_of("CMAKE_CUDA_HOST_COMPILER"),
          value_of("CMAKE_CUDA_COMPILER_TOOLKIT_ROOT")};
}

Strings named_cuda_compiler(Host& host, const Settings& settings) {
  std::string name =
      or_else(settings.build.cuda_compiler, settings.cmake.first("CMAKE_CUDA_COMPILER"));
  for (const char* variable : {"CMAKE_CUDA_COMPILER", "CUDACXX", "CUDA_NVCC_EXECUTABLE"}) {
    if (name.empty()) name = later_variable(host, variable);
  }
  Strings list = split(name, ";");  // CMake's way to add arguments
  Strings command = list.empty() ? Strings() : find_command(host, list[0]);
  if (command.empty()) return list;
  command.insert(command.end(), list.begin() + 1, list.end());
  return command;
}

std::string named_host_compiler(Host& host, const Settings& settings) {
  // CMake takes CUDAHOSTCXX before its own variable.
  std::string name = or_else(or_else(settings.build.cuda_host_compiler, host.env("CUDAHOSTCXX")),
                             settings.cmake.first("CMAKE_CUDA_HOST_COMPILER"));
  for (const char* variable : {"CMAKE_CUDA_HOST_COMPILER", "CUDA_HOST_COMPILER"}) {
    if (name.empty()) name = later_variable(host, variable);
  }
  return name;
}

Strings cuda_flags(Host& host, const Settings& settings) {
  if (settings.habits.drops_cuda_flags && host.system("arch") == "x86_64") return {};
  std::string flags = settings.cmake.first("CMAKE_CUDA_FLAGS");
  for (const char* variable : {"CMAKE_CUDA_FLAGS", "CUDAFLAGS"}) {
    if (flags.empty()) flags = later_variable(host, variable);
  }
  return split_words(flags);
}

std::string users_cuda_architectures(Host& host, const Settings& settings,
                                     std::string& to_remember) {
  const std::string none = "none";
  const std::string earlier = settings.cmake.first(remembered::architectures);
  std::string variable =
      or_else(settings.build.cuda_architectures, settings.cmake.first("CMAKE_CUDA_ARCHITECTURES"));
  // Where nobody gave a list, enable_language() has since put nvcc's default into the cache.
  const bool is_cmakes_default = !earlier.empty() && (variable == "52" || variable == "75") &&
                                 !enabled_cuda(host, settings).compiler.empty();
  if (!variable.empty() && !is_cmakes_default) return variable;
  std::string list = host.env("CUDAARCHS");
  if (list.empty()) list = host.env("TORCH_CUDA_ARCH_LIST");
  to_remember = or_else(or_else(list, earlier), none);
  return to_remember == none ? "" : to_remember;
}

Strings architecture_entries(const std::string& list) {
  constexpr std::array<std::array<const char*, 2>, 13> names = {{{"maxwell+tegra", "53"},
                                                                 {"maxwell", "50 52"},
                                                                 {"pascal", "60 61"},
                                                                 {"volta+tegra", "72"},
                                                                 {"volta", "70"},
                                                                 {"turing", "75"},
                                                                 {"ampere+tegra", "87"},
                                                                 {"ampere", "80 86"},
                                                                 {"ada", "89"},
                                                                 {"hopper", "90"},
                                                                 {"blackwell+tegra", "101"},
                                                                 {"blackwell", "100 120"},
                                                                 {"common", "all-major"}}};
  Strings entries;
  for (const std::string& word : split(lower(list), ";, \t\r\n")) {
    // PyTorch's 8.6(8.0) is code for 8.6, compiled from the PTX of 8.0.
    std::string entry =
        replace_all(replace_all(word.substr(0, word.find('(')), ".", ""), "+ptx", "");
    for (const auto& [name, numbers] : names) {
      if (entry == name) entry = numbers;
    }
    entries.append_range(split(entry, " "));
  }
  return entries;
}

bool is_one_architecture(const std::string& entry) {
  return leading_int(entry) && entry.find_first_not_of("0123456789-aefilrtuv") == std::string::npos;
}

}  // namespace ibdetect
