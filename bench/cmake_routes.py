"""What each way of using us adds to a configure step.

Each project reads the clock around its own lines, which keeps CMake's start and its compiler
detection, and their noise, out of the figures. A first configure is set beside stock CMake's
first, and a later one beside its later one, in which the checks are cached.
"""

import os
import shutil
import sys
from collections.abc import Iterator

from measure import Job, Row, Trial
from workspace import BENCH_DIR, Workspace

PROJECT = """cmake_minimum_required(VERSION 4.4)
project(timed CXX)
string(TIMESTAMP start "%s%f")
{lines}
string(TIMESTAMP stop "%s%f")
math(EXPR elapsed "${{stop}} - ${{start}}")
message(STATUS "microseconds=${{elapsed}}")
if(NOT ({found}))
  message(FATAL_ERROR "not true: {found}")
endif()
"""
STOCK_VERBS = """find_package(PkgConfig)
pkg_check_modules(PC libibverbs)
find_library(VERBS_LIBRARY ibverbs HINTS ${PC_LIBRARY_DIRS})
find_path(VERBS_INCLUDE_DIR infiniband/verbs.h HINTS ${PC_INCLUDE_DIRS})
include(CheckSymbolExists)
set(CMAKE_REQUIRED_INCLUDES ${VERBS_INCLUDE_DIR})
set(CMAKE_REQUIRED_LIBRARIES ${VERBS_LIBRARY})
check_symbol_exists(ibv_get_device_list infiniband/verbs.h VERBS_LINKS)
execute_process(COMMAND $ENV{IBDETECT_DEVINFO} OUTPUT_VARIABLE listing)"""
STOCK_LIBRARY = """find_library({name}_LIBRARY {name})
find_path({name}_INCLUDE_DIR {header})
include(CheckSymbolExists)
set(CMAKE_REQUIRED_INCLUDES ${{{name}_INCLUDE_DIR}})
set(CMAKE_REQUIRED_LIBRARIES ${{{name}_LIBRARY}})
check_symbol_exists({function} {header} {name}_LINKS)
"""
COMPANIONS = {"rdmacm": ("rdma/rdma_cma.h", "rdma_create_id"),
              "mlx5": ("infiniband/mlx5dv.h", "mlx5dv_query_device"),
              "efa": ("infiniband/efadv.h", "efadv_query_device")}
STOCK_CUDA = """include(CheckLanguage)
check_language(CUDA)
find_package(CUDAToolkit)"""
STOCK_HIP = """set(CMAKE_POLICY_VERSION_MINIMUM 3.5)
include(CheckLanguage)
check_language(HIP)
find_package(hip)"""
FIND = "find_package(IBDetect REQUIRED)"
FIND_COMPANIONS = f"find_package(IBDetect REQUIRED COMPONENTS link {' '.join(COMPANIONS)})"
FIND_CUDA = "find_package(IBDetect REQUIRED COMPONENTS cuda)"
FIND_HIP = "find_package(IBDetect REQUIRED COMPONENTS rocm)"
FIND_BACKENDS = "find_package(IBDetect REQUIRED OPTIONAL_COMPONENTS cuda rocm ipu)"


def configure_job(space: Workspace, name: str, lines: str, found: str = "IBDetect_ENABLED",
                  again: bool = False, **env: str) -> Job:
    """With `again`, the build folder is kept, and the untimed first round fills it."""
    folder = f"projects/{len(list(space.root.glob('projects/*')))}"
    source = space.root / folder
    space.write(f"{folder}/CMakeLists.txt", PROJECT.format(lines=lines, found=found))
    env |= {"IBDETECT_DEVINFO": space.eight_adapters, "IBDetect_ROOT": str(space.prefix)}
    return Job(name, ["cmake", "-S", source, "-B", source / "build"], env, prints="microseconds=",
               remove_first=None if again else source / "build")


def stock_job(space: Workspace, again: bool = False) -> Job:
    name = f"stock CMake checks, {'later' if again else 'first'} configure"
    return configure_job(space, name, STOCK_VERBS, "VERBS_LINKS AND listing", again)


def package(space: Workspace) -> Iterator[Trial]:
    space.output(space.program, "snapshot", "--devinfo", space.eight_adapters, "-o", "target.json")
    target = str(space.root / "target.json")
    stock_libraries = STOCK_LIBRARY.format(name="ibverbs", header="infiniband/verbs.h",
                                           function="ibv_get_device_list")
    for name, (header, function) in COMPANIONS.items():
        stock_libraries += STOCK_LIBRARY.format(name=name, header=header, function=function)
    for again, when, goal in ((False, "first", 0.5), (True, "later", 2)):
        stock = stock_job(space, again)
        stock_companions = configure_job(
            space, f"stock CMake checks of four libraries, {when} configure", stock_libraries,
            " AND ".join(f"{name}_LINKS" for name in COMPANIONS), again)
        name = f"`find_package`, {when} configure"
        yield Trial([
            Row(configure_job(space, name, FIND, again=again), [stock], goal),
            Row(configure_job(space, f"{name}, `IBDETECT_TARGET`", FIND, again=again,
                              IBDETECT_TARGET=target), [stock], goal),
            Row(configure_job(space, f"{name}, `link` and three companions", FIND_COMPANIONS,
                              again=again), [stock_companions], goal),
        ], runs=11)


def python_module(space: Workspace) -> Iterator[Trial]:
    """The module is laid out as in a wheel. Its baseline runs the command from Python by hand."""
    module = space.root / "site/ibdetect"
    shutil.copytree(BENCH_DIR.parent / "python/ibdetect", module)
    (module / "bin").symlink_to(space.prefix / "bin")
    env = {"IBDETECT_DEVINFO": space.eight_adapters, "PYTHONPATH": str(module.parent)}
    by_hand = ("import json, subprocess, sys; print(json.loads(subprocess.run([sys.argv[1], "
               "'--format', 'json'], capture_output=True).stdout)['enabled'])")
    ours = Job("Python, `ibdetect.detect()`",
               [sys.executable, "-c", "import ibdetect; print(ibdetect.detect()['enabled'])"],
               env, prints="True")
    baseline = Job("Python, `subprocess` and `json` around the command",
                   [sys.executable, "-c", by_hand, space.program], env, prints="True")
    yield Trial([Row(ours, [baseline], 1.1)], runs=21)


def lay_out_toolkits(space: Workspace) -> dict[str, str]:
    """Stand-ins for ROCm and Poplar, which are found by their files alone."""
    space.write("rocm/include/hip/hip_version.h", "#define HIP_VERSION_MAJOR 6\n")
    for name in ("rocm/include/hip/hip_runtime.h", "poplar-3.3.0/include/poplar/Graph.hpp",
                 "poplar-3.3.0/include/poplar/Engine.hpp"):
        space.write(name)
    for name in ("rocm/lib/libamdhip64.so", "poplar-3.3.0/lib/libpoplar.so"):
        shutil.copy(space.peak_reporter, space.write(name))  # any shared library will do
    return {"ROCM_PATH": str(space.root / "rocm"), "POPLAR_DIR": str(space.root / "poplar-3.3.0")}


def backends(space: Workspace) -> Iterator[Trial]:
    if not shutil.which("nvcc"):
        print("backends: left out, because its baseline needs nvcc on PATH", file=sys.stderr)
        return
    roots = lay_out_toolkits(space)
    for again, when, goal, runs in ((False, "first", 0.5, 5), (True, "later", 1.5, 11)):
        stock = configure_job(
            space, f"`check_language(CUDA)`, `FindCUDAToolkit` and verbs checks, {when} configure",
            f"{STOCK_CUDA}\n{STOCK_VERBS}",
            "CMAKE_CUDA_COMPILER AND CUDAToolkit_FOUND AND VERBS_LINKS", again)
        found = "IBDetect_ENABLED AND IBDetect_cuda_COMPILER"
        all_found = f"{found} AND IBDetect_rocm_FOUND AND IBDetect_ipu_FOUND"
        yield Trial([
            Row(configure_job(space, f"`find_package`, CUDA and verbs, {when} configure", FIND_CUDA,
                              found, again), [stock], goal),
            Row(configure_job(space, f"`find_package`, three backends and verbs, {when} configure",
                              FIND_BACKENDS, all_found, again, **roots), [stock], goal),
        ], runs=runs)


def hip(space: Workspace) -> Iterator[Trial]:
    env = {name: os.environ[name] for name in ("HIPCXX", "HIPFLAGS") if name in os.environ}
    env["PYTORCH_ROCM_ARCH"] = "gfx90a"
    settings = [f"{name}={value}" for name, value in env.items()]
    if "USE_ROCM=ON" not in space.output("env", "CUDA_HOME=/nowhere", *settings, space.program,
                                         "flags", "gloo"):
        print("hip: left out, because `ib-detect flags gloo` gives no ROCm", file=sys.stderr)
        return
    for again, when, goal, runs in ((False, "first", 0.5, 5), (True, "later", 1.5, 11)):
        stock = configure_job(
            space, f"`check_language(HIP)`, `find_package(hip)` and verbs checks, {when} configure",
            f"{STOCK_HIP}\n{STOCK_VERBS}", "CMAKE_HIP_COMPILER AND hip_FOUND AND VERBS_LINKS",
            again, **env)
        ours = configure_job(space, f"`find_package`, HIP and verbs, {when} configure",
                             FIND_HIP,
                             "IBDetect_ENABLED AND CMAKE_HIP_COMPILER", again, **env)
        yield Trial([Row(ours, [stock], goal)], runs=runs)


def subdirectory(space: Workspace) -> Iterator[Trial]:
    lines = f'add_subdirectory("{BENCH_DIR.parent}" ib-detect)\n{FIND}'
    for again, when, goal, runs in ((False, "first", 25, 7), (True, "later", 2, 11)):
        job = configure_job(space, f"`add_subdirectory`, {when} configure", lines, again=again)
        del job.env["IBDetect_ROOT"]
        yield Trial([Row(job, [stock_job(space, again)], goal)], runs=runs, warm_up=again)
