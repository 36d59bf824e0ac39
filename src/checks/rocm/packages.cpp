#include "checks/rocm/packages.h"

#include "checks/rocm/trial.h"
#include "checks/survey.h"
#include "support/path.h"
#include "toolchain/compiler.h"

namespace ibdetect {
namespace {

// Enabling a language is slow, so at first the project only stands in for what C++ would provide.
constexpr const char* loading_project = R"cmake(cmake_minimum_required(VERSION 3.21)
project(hip_packages NONE)
if(WITH_CXX)
  enable_language(CXX)
else()
  set(CMAKE_CXX_COMPILER_ID unknown)
  set(CMAKE_SIZEOF_VOID_P 8)
  add_library(Threads::Threads INTERFACE IMPORTED)
  file(WRITE "${CMAKE_BINARY_DIR}/FindThreads.cmake" "set(Threads_FOUND TRUE)")
  set(CMAKE_MODULE_PATH "${CMAKE_BINARY_DIR}")
endif()
message(STATUS "loading packages")

function(load package)
  find_package(${package} CONFIG REQUIRED PATHS "${hip_ROOT}" NO_DEFAULT_PATH)
  if("${CMAKE_HIP_PLATFORM} ${HIP_PLATFORM}" MATCHES "nvidia|nvcc")
    message(FATAL_ERROR "HIP's platform is NVIDIA")
  endif()
  # Later releases link the file that clang names, whether it is there or not.
  if(IS_ABSOLUTE "${CLANGRT_BUILTINS}" AND NOT EXISTS "${CLANGRT_BUILTINS}")
    message(FATAL_ERROR "the clangrt builtins are not at ${CLANGRT_BUILTINS}")
  endif()
endfunction()

# enable_language() also loads hip-lang in a try_compile(), which lacks the project's variables.
if(NOT HIP_IS_ENABLED)
  load(hip-lang)
endif()
foreach(name IN LISTS PROJECTS_VARIABLES)
  set(${name} "${PROJECTS_${name}}")
endforeach()
load(hip)
list(APPEND CMAKE_PREFIX_PATH "${hip_ROOT}")
foreach(package IN LISTS LIBRARIES)
  find_package(${package} CONFIG REQUIRED)
endforeach()
)cmake";

constexpr const char* policy_variable = "CMAKE_POLICY_VERSION_MINIMUM";

/// CMake's first error on one line, without its place and its call stack.
std::string first_error_in(std::string_view errors) {
  const std::string_view error = after(errors, "CMake Error");
  const std::string_view text =
      after(error.substr(0, std::min(error.find("\nCall Stack"), error.find("\n\n\n"))), "):\n");
  return excerpt(join(split(text.empty() ? errors : text, " \n"), " "));
}

std::string fix_for(const std::string& cause) {
  if (cause.contains("clangrt"))
    return "Install clang's runtime libraries, which Debian calls libclang-rt-dev.";
  if (cause.contains("platform is NVIDIA")) return "export HIP_PLATFORM=amd";
  return "Install what is missing, or add its prefix to CMAKE_PREFIX_PATH in the environment.";
}

}  // namespace

HipPackages::HipPackages(Survey& survey, const Toolkit& toolkit, const std::string& clang)
    : survey_(survey) {
  const Settings& settings = survey.settings;
  const Compiler& compiler = survey.facts.compiler;
  const std::string cmake =
      survey.host.find_program(or_else(settings.cmake.first("CMAKE_COMMAND"), "cmake"));
  if (cmake.empty() || settings.purpose == Purpose::run) return;

  Strings configure = {cmake, "-S", "<scratch>", "-B", "<scratch>/build"};
  const auto define = [&](const std::string& name, const std::string& value) {
    if (!value.empty()) configure.push_back("-D" + name + "=" + value);
  };
  const bool has_make = !survey.host.find_program("make").empty();
  define("CMAKE_GENERATOR",
         or_else(settings.cmake.first("CMAKE_GENERATOR"), has_make ? "Unix Makefiles" : "Ninja"));
  define("CMAKE_MAKE_PROGRAM", settings.cmake.first("CMAKE_MAKE_PROGRAM"));
  define("HIP_PLATFORM", or_else(settings.cmake.first("HIP_PLATFORM"),
                                 lasting_variable(survey.host, settings, "HIP_PLATFORM")));
  define("CMAKE_CXX_COMPILER",
         join(find_cxx_compiler(survey.host, settings, compiler).command, ";"));
  define("CMAKE_HIP_COMPILER", clang);
  define("CMAKE_LIBRARY_ARCHITECTURE", compiler.multiarch.front());
  define("CMAKE_SYSROOT", compiler.sysroot);
  define("CMAKE_HIP_PLATFORM", settings.cmake.first("CMAKE_HIP_PLATFORM"));
  define("hip_ROOT", toolkit.backend.root);
  if (!enabled_hip_value(survey.host, settings, "CMAKE_HIP_COMPILER").empty())
    define("HIP_IS_ENABLED", "ON");
  Strings given = split(hip_package_variables, " ");
  std::erase_if(given, [&](const std::string& name) { return settings.cmake.first(name).empty(); });
  define("PROJECTS_VARIABLES", join(given, ";"));
  for (const std::string& name : given) define("PROJECTS_" + name, settings.cmake.first(name));
  command_ = {.key = "hip-packages",
              .argv = configure,
              .scratch = true,
              .source = loading_project,
              .source_name = "CMakeLists.txt"};
  std::string& policy = survey.facts.edit<HipFacts>().policy_version;
  policy = settings.cmake.first(remembered_hip_prefix + std::string("POLICY"));
  if (!policy.empty()) define_too(policy_variable, policy);
  survey.host.start(command_);
}

std::optional<Obstacle> HipPackages::load_libraries(const Toolkit& toolkit) {
  if (command_.argv.empty()) return std::nullopt;
  Strings names;
  for (const Feature library : {feature::hipblas, feature::miopen}) {
    if (toolkit.backend.parts.contains(std::string(library.part))) names.emplace_back(library.part);
  }
  for (const Feature package : feature::rocm_packages) {
    if (std::ranges::contains(toolkit.extras, package.part)) names.emplace_back(package.part);
  }
  define_too("LIBRARIES", join(names, ";"));
  return load();
}

void HipPackages::define_too(const std::string& name, const std::string& value) {
  command_.key += " " + name;
  command_.argv.push_back("-D" + name + "=" + value);
}

void HipPackages::allow_old_policies() {
  std::string& policy = survey_.facts.edit<HipFacts>().policy_version;
  if (command_.argv.empty() || !policy.empty()) return;
  const Process& run = survey_.host.run(command_);
  if (run.succeeded() || !run.err.contains("has been removed from CMake")) return;
  policy = "3.5";
  define_too(policy_variable, policy);
  survey_.host.start(command_);
}

std::optional<Obstacle> HipPackages::load() {
  if (command_.argv.empty()) return std::nullopt;
  allow_old_policies();
  const Process* run = &survey_.host.run(command_);
  if (run->ending == Ending::exited && run->code != 0) {
    define_too("WITH_CXX", "ON");  // the stand-in must not be the cause
    run = &survey_.host.run(command_);
  }
  // A CMake that did not get as far as the packages says nothing about them.
  if (run->succeeded() || !run->out.contains("loading packages")) return std::nullopt;
  if (run->ending == Ending::timed_out)
    return Obstacle{"CMake did not load ROCm's packages in time", "Raise IBDETECT_TIMEOUT."};
  const std::string cause = first_error_in(run->err);
  return Obstacle{"CMake cannot load ROCm's packages: " + cause, fix_for(cause)};
}

}  // namespace ibdetect
