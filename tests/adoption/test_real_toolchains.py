"""Old and new CMake, compilers, rdma-core and CUDA, as conda-forge and Debian ship them."""

import pytest

from adopter import PROBE_SOURCE, WITH_VERBS, flat, loaded_verbs
from downloads import need
from sandbox import SYSTEM_LIBRARY, codes


@pytest.mark.parametrize("route", ["installed", "subdirectory"])
@pytest.mark.parametrize("generator", ["Unix Makefiles", "Ninja Multi-Config"])
def test_generators(adopter, generator, route):
    adopter.generator = generator
    adopter.write(route)
    adopter.configure()
    assert adopter.output() == WITH_VERBS
    again = adopter.box.check(adopter.cmake, "--build", adopter.build_dir)
    assert "IBDetect" not in again and "Building" not in again


def test_project_itself_generates_on_a_machine_with_no_libibverbs(box, repository):
    log = box.check("cmake", "-S", repository, "-B", "build", "-G", "Ninja Multi-Config",
                    "-Werror=author", "-DBUILD_TESTING=OFF", "-DCMAKE_IGNORE_PATH=/usr/include")
    commands = box.check("ninja", "-C", "build", "-t", "commands", "all")
    assert "No usable libibverbs" in log and "ib-detect-traffic" not in commands
    assert "ib-detect-static" in commands and "ib-detect.1" in commands


def test_project_itself_refuses_an_old_compiler(box, repository, old_cxx):
    result = box.call("cmake", "-S", repository, "-B", "build", CXX=old_cxx)
    assert result.stderr.count("CMake Error") == 1 and "needs GCC 16 or clang 22" in flat(result)


@pytest.mark.parametrize("route", ["installed", "subdirectory"])
def test_an_old_cmake_is_refused(adopter, box, downloads, route):
    adopter.write(route)
    result = box.call(downloads.conda("cmake-3.16") / "bin/cmake", "-S", "the project", "-B", "out")
    assert result.stderr.count("CMake Error") == 1
    assert "needs CMake 4.4 or later, and this is 3.16.3" in flat(result)


def test_gcc_8_builds_the_project_and_clang_22_the_probe(adopter, box, downloads, old_cxx):
    del box.env["IBDETECT_CACHE_DIR"]
    clang = need("clang++-22", "clang-22")
    box.write("the project/probe.cpp", PROBE_SOURCE)
    adopter.generator = "Unix Makefiles"
    adopter.write("fetch", language="CXX", then="""
        add_executable(probe EXCLUDE_FROM_ALL probe.cpp)
        target_link_libraries(probe PRIVATE IBDetect::probe)""")
    output = adopter.configure(CXX=old_cxx, CXX_FOR_BUILD=clang,
                               CONDA_PREFIX=downloads.conda("rdma-core-55"))
    assert f"once, with {clang}" in output and output.count("once, with") == 1
    assert adopter.output() == WITH_VERBS
    result = box.call("cmake", "--build", adopter.build_dir, "--target", "probe")
    assert result.returncode != 0 and "IBDetect::probe needs GCC 16 or clang 22" in flat(result)


@pytest.mark.parametrize("name", ["rdma-core-28-whole", "rdma-core-55", "rdma-core-newest"])
def test_rdma_core_is_linked_and_loaded_from_its_prefix(adopter, box, downloads, name):
    conda = downloads.conda(name)
    release = next(conda.glob("conda-meta/rdma-core-*")).name.split("-")[2]
    adopter.write("installed")
    adopter.configure(f"-DCMAKE_PREFIX_PATH={conda}")
    assert adopter.results()["VERBS_VERSION"] == release
    assert adopter.output() == WITH_VERBS
    assert loaded_verbs(box, adopter.build()).parent == conda / "lib"


def test_rdma_core_28_has_every_file_and_does_not_link(adopter, box, downloads):
    """It wants symbol versions that Debian's libnl does not have."""
    conda = downloads.conda("rdma-core-28")
    report = box.report("--verbs-root", conda)
    assert report["checks"]["build"] == "fail" and "link-failed" in codes(report)
    assert "nl" in report["findings"][codes(report).index("link-failed")]["message"]

    adopter.write("installed")
    adopter.configure(CONDA_PREFIX=conda)
    assert adopter.results()["VERBS_LIBRARY"] == str(SYSTEM_LIBRARY)
    assert adopter.output() == WITH_VERBS


def test_newest_rdma_core_on_the_loader_path_brings_its_own_devinfo(box, downloads):
    system_tool = need("ibv_devinfo", "ibverbs-utils")
    conda = downloads.conda("rdma-core-newest")
    box.env["LD_LIBRARY_PATH"] = str(conda / "lib")
    assert "IBVERBS_PRIVATE" in box.call(system_tool).stderr

    report = box.report()
    assert report["verbs"]["library"] == str(conda / "lib/libibverbs.so")
    assert report["checks"]["device"] != "unknown" and "devinfo-failed" not in codes(report)

    forced = box.report("--devinfo", system_tool)
    assert "IBVERBS_PRIVATE" in str(forced["findings"]) and "no-device" not in codes(forced)


def test_cuda_12_reports_its_own_version(adopter, box, downloads):
    conda = downloads.conda("cuda-12")
    # This toolkit has no nvcc, so one on PATH would outrank it.
    cuda = box.report("--with", "cuda", CONDA_PREFIX=conda, PATH=conda / "bin")["backends"]["cuda"]
    assert cuda["found"] and cuda["version"] == "12.4" and cuda["root"].startswith(str(conda))

    adopter.write("subdirectory", "find_package(IBDetect REQUIRED cuda)")
    adopter.configure(CUDAToolkit_ROOT=conda)
    assert adopter.results()["cuda_VERSION"] == "12.4"


def test_dangling_cudart_is_a_broken_toolkit_and_leaves_infiniband_alone(box, downloads):
    box.devinfo()
    report = box.report("--with", "cuda", CUDAToolkit_ROOT=downloads.conda("cuda-12-dangling"))
    assert report["checks"]["cuda"] == "fail" and "toolkit-broken" in codes(report)
    assert "libcudart" in report["findings"][codes(report).index("toolkit-broken")]["message"]
    assert report["enabled"] and report["outcome"] == "pass"
