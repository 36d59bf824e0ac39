# What a configure step needs: C++17 and POSIX only. Paths are relative to src/.
set(IBDETECT_CORE_SOURCES
  support/names.cpp support/path.cpp support/text.cpp
  host/child.cpp host/files.cpp host/host.cpp host/live_host.cpp
  probe/accelerators.cpp probe/compiler.cpp probe/cuda.cpp probe/devinfo.cpp probe/elf.cpp
  probe/gloo.cpp probe/kernel.cpp probe/link_test.cpp probe/places.cpp probe/platform.cpp
  probe/poplar.cpp probe/rocm.cpp probe/runtime_library.cpp probe/toolkit.cpp probe/traffic.cpp
  probe/verbs_search.cpp
  verdict/backend.cpp verdict/build.cpp verdict/cuda.cpp verdict/device.cpp verdict/fixes.cpp
  verdict/gloo.cpp verdict/gpudirect.cpp verdict/ipu.cpp verdict/loader.cpp
  verdict/missing_devices.cpp verdict/port.cpp verdict/rocm.cpp verdict/selection.cpp
  verdict/traffic.cpp verdict/verdict.cpp
  detect/detect.cpp detect/gather.cpp detect/recorded.cpp detect/settings.cpp)

# The core needs one of these two lists; the first needs nlohmann-json.
set(IBDETECT_SNAPSHOT_SOURCES host/snapshot_reader.cpp host/snapshot_format.cpp)
set(IBDETECT_NO_SNAPSHOT_SOURCES host/snapshot_unavailable.cpp)

# The program that the CMake package runs.
set(IBDETECT_CMAKE_PROGRAM_SOURCES
  cli/cmake_main.cpp cli/interrupt.cpp render/cmake.cpp render/wording.cpp)

# What only the command line uses.
set(IBDETECT_COMMAND_SOURCES
  host/redaction.cpp host/snapshot_writer.cpp verdict/comparison.cpp
  detect/compare.cpp detect/record.cpp
  render/comparison.cpp render/env.cpp render/flags.cpp render/github.cpp render/json.cpp
  render/junit.cpp render/projects.cpp render/text.cpp render/wording.cpp)
