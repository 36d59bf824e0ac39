"""ibdetect_check(), and the components `headers` and `umad`."""

import shutil
import time

PROJECT = """cmake_minimum_required(VERSION 3.16)
project(p C)
find_package(IBDetect REQUIRED {components})
{then}
ibdetect_check(HAVE_ECE=ibv_query_ece status=ibv_port_attr.lid HAVE_NONE=ibv_none {more})
message(STATUS "<${{HAVE_ECE}}|${{status}}|${{HAVE_NONE}}|$CACHE{{HAVE_ECE}}>")
add_executable(app app.c)
target_link_libraries(app PRIVATE {target})
"""


def configure(box, *arguments, components="COMPONENTS link", more="", then="",
              target="IBDetect::config", **env):
    box.write("app/CMakeLists.txt", PROJECT.format(components=components, more=more, then=then,
                                                   target=target))
    box.write("app/app.c", "#include <infiniband/verbs.h>\nint main(void) { return 0; }\n")
    result = box.call("cmake", "-S", "app", "-B", "out", *arguments, **env)
    return " ".join((result.stdout + result.stderr).split())


def test_answers_follow_the_installation_and_a_later_configure_compiles_nothing(box):
    prefix = box.verbs("p")
    log = box.root / "compiles"
    compiler = box.script("logger", f'case " $* " in *" -H "*) echo >>{log};; esac; exec cc "$@"')
    time.sleep(0.05)  # a file that has only just changed is not trusted
    assert "<1|1||>" in configure(box, f"-DCMAKE_PREFIX_PATH={prefix}", CC=compiler)
    compiles = log.read_text()
    assert "<1|1||>" in configure(box)
    assert log.read_text() == compiles

    header = prefix / "include/infiniband/verbs.h"
    header.write_text(header.read_text().replace("ibv_query_ece", "ibv_none"))
    assert "<|1||>" in configure(box)


def test_names_need_no_adapter_and_are_empty_when_nothing_was_chosen(box):
    box.no_device()
    assert "<1|1||>" in configure(box, components="")
    assert "<|||>" in configure(box, "-DIBDETECT_MODE=off", components="")
    assert "<1|1||>" in configure(box)
    assert "<|||>" in configure(box, "-DIBDETECT_MODE=auto", "-DIBDETECT_VERBS_ROOT=../tmp",
                                components="OPTIONAL_COMPONENTS link")


def test_errors_name_their_cause(box):
    assert "belongs to libibumad, which was not asked for" in configure(box, more="A=umad_init")
    assert "<1|1||>" in configure(box, components="COMPONENTS link umad", more="A=umad_init",
                                  target="IBDetect::umad")
    assert "'oops' is not VARIABLE=NAME" in configure(box, more="oops")
    other = f'set(ENV{{CMAKE_PREFIX_PATH}} "{box.verbs("p")}")'
    assert "Set them before find_package" in configure(box, then=other)
    assert "could not be checked" in configure(box, then="set(CMAKE_C_FLAGS --no-such-flag)")


def test_headers_alone(box):
    prefix = box.verbs("p")
    shutil.rmtree(prefix / "lib")
    output = configure(box, f"-DIBDETECT_VERBS_ROOT={prefix}", components="COMPONENTS headers",
                       target="IBDetect::headers")
    assert "<1|1||>" in output and f"headers of libibverbs compile ({prefix}/include)" in output
    commands = box.check("cmake", "--build", "out", "--verbose")
    assert f"{prefix}/include" in commands and "libibverbs" not in commands
