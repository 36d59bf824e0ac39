"""ibdetect_check() agrees with CMake's own checks, on names from real rdma-core releases."""

import random
import re

import pytest

from downloads import need

HEADERS = ["infiniband/verbs.h", "infiniband/mlx5dv.h", "rdma/rdma_cma.h", "infiniband/umad.h"]
NAMES_OF_EACH_KIND = 25

PROJECT = """cmake_minimum_required(VERSION 4.4)
project(p {language})
find_package(IBDetect REQUIRED COMPONENTS link mlx5 rdmacm umad)
ibdetect_check({pairs})

include(CheckSourceCompiles)
set(CMAKE_REQUIRED_LIBRARIES IBDetect::mlx5 IBDetect::rdmacm IBDetect::umad)
set(CMAKE_REQUIRED_QUIET ON)
function(compare at name statement)
  check_source_compiles({language} "{includes}
    int main(void) {{ volatile long used = 0;\n${{statement}}\nreturn (int)used; }}" THEIRS_${{at}})
  message(STATUS "${{name}} ours=${{OURS_${{at}}}} theirs=${{THEIRS_${{at}}}}.")
endfunction()
{comparisons}
"""


def names_in(text):
    """For each kind, its names with a statement that uses each."""
    text = re.sub(r"/\*.*?\*/", "", text, flags=re.DOTALL)
    bodies = re.findall(r"^(struct|union) (\w+) \{(.*?)^\}", text, re.MULTILINE | re.DOTALL)
    value = "#ifndef {0}\nused = (long){0};\n#endif".format
    return [
        {name: value(name) for name in re.findall(
            r"^(?:\w[\w *]*[ *])?((?:ibv|mlx5dv|rdma|umad)_\w+)\(", text, re.MULTILINE)},
        {name: value(name) for name in re.findall(
            r"^(?:\t|#define )((?:IBV|MLX5DV|RDMA)_\w+)", text, re.MULTILINE)},
        {tag: f"used = sizeof({kind} {tag});" for kind, tag, _ in bodies},
        {f"{tag}.{member}": f"(void)sizeof(&(({kind} {tag} *)0)->{member});"
         for kind, tag, body in bodies
         for member in re.findall(r"^\t\w[^:;(){}\n]*?(\w+);", body, re.MULTILINE)}]


@pytest.mark.parametrize("release, language, compiler", [
    ("rdma-core-28-whole", "C", "cc"), ("rdma-core-55", "CXX", "clang++-22"),
    ("rdma-core-newest", "CXX", "c++")])
def test_answers_equal_those_of_separate_compiles(box, downloads, release, language, compiler):
    # Names that only the newest release has make the misses, and so do made-up ones.
    newest = downloads.conda("rdma-core-newest") / "include"
    kinds = names_in("".join((newest / header).read_text() for header in HEADERS))
    sample = {}
    for kind in kinds:
        chosen = random.Random(release).sample(sorted(kind), NAMES_OF_EACH_KIND)
        sample |= {name: kind[name] for name in chosen[2:]}
        for name in chosen[:2]:
            last = rf"\b{name.split('.')[-1]}\b(?=[\n;)])"
            sample[f"{name}_x"] = re.sub(last, r"\g<0>_x", kind[name])
    box.write("app/CMakeLists.txt", PROJECT.format(
        language=language, includes="".join(f"#include <{header}>\n" for header in HEADERS),
        pairs=" ".join(f"OURS_{at}={name}" for at, name in enumerate(sample)),
        comparisons="\n".join(f"compare({at} {name} [[{statement}]])"
                              for at, (name, statement) in enumerate(sample.items()))))
    output = box.check("cmake", "-S", "app", "-B", "out", "-G", "Ninja",
                       f"-DCMAKE_{language}_COMPILER={need(compiler, 'clang-22')}",
                       f"-DCMAKE_{language}_FLAGS=-Wall -Werror",
                       f"-DIBDETECT_VERBS_ROOT={downloads.conda(release)}")
    answers = re.findall(r"-- (\S+) ours=(1?) theirs=(1?)\.", output)
    assert len(answers) == len(sample)
    assert [name for name, ours, theirs in answers if ours != theirs] == []
    assert 40 < sum(ours == "1" for _, ours, _ in answers) < len(sample)
