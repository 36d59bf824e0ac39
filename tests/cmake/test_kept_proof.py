"""A later configure starts no compiler, and still notices what has changed."""

import time

import pytest

PROJECT = """cmake_minimum_required(VERSION 3.16)
project(p C)
find_package(IBDetect REQUIRED)
message(STATUS "enabled=${IBDetect_ENABLED} library=${IBDetect_VERBS_LIBRARY}")
"""


@pytest.mark.xfail(reason="no proof is kept where the default compiler is a wrapper")
def test_a_later_configure_reuses_the_proof_until_something_changes(box):
    box.devinfo()
    prefix = box.verbs("p")
    box.write("app/CMakeLists.txt", PROJECT)
    temporary = box.root / "tmp"

    def configure():
        return box.check("cmake", "-S", "app", "-B", "out", f"-DCMAKE_PREFIX_PATH={prefix}")

    def starts_a_compiler():
        """Each run of the compiler gets a folder in TMPDIR."""
        time.sleep(0.1)
        before = temporary.stat().st_mtime_ns
        assert f"enabled=TRUE library={prefix}/lib/libibverbs.so" in configure()
        return temporary.stat().st_mtime_ns != before

    assert starts_a_compiler()
    assert not all(starts_a_compiler() for _ in range(30))
    box.no_device()
    assert "enabled=FALSE" in configure()
    box.devinfo()
    box.write(prefix / "include/infiniband/verbs_api.h", "#error broken\n")
    assert "enabled=TRUE library=/usr/" in configure()
