"""A later configure compiles nothing, and still notices what has changed."""

import time

PROJECT = """cmake_minimum_required(VERSION 3.16)
project(p C)
find_package(IBDetect REQUIRED)
message(STATUS "enabled=${IBDetect_ENABLED} library=${IBDetect_VERBS_LIBRARY}")
"""


def test_a_later_configure_reuses_the_proof_until_something_changes(box):
    box.devinfo()
    prefix = box.verbs("p")
    box.write("app/CMakeLists.txt", PROJECT)
    calls = box.root / "calls"
    box.env["CC"] = str(box.script("noting-cc", f'echo "$*" >>"{calls}"; exec cc "$@"'))

    def configure():
        return box.check("cmake", "-S", "app", "-B", "out", f"-DCMAKE_PREFIX_PATH={prefix}")

    def compiles():
        """With -###, the driver only says what it would run."""
        time.sleep(0.1)
        calls.write_text("")
        assert f"enabled=TRUE library={prefix}/lib/libibverbs.so" in configure()
        return any("libibverbs" in call and "-###" not in call
                   for call in calls.read_text().splitlines())

    assert compiles()
    assert not all(compiles() for _ in range(30))
    box.no_device()
    assert "enabled=FALSE" in configure()
    box.devinfo()
    box.write(prefix / "include/infiniband/verbs_api.h", "#error broken\n")
    assert "enabled=TRUE library=/usr/" in configure()
