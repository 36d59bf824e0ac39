"""Keeps the manual true."""

import re
import shutil

import pytest

from sandbox import MACHINES, SANITIZER_FLAGS, SOURCE_DIR

PAGES = [SOURCE_DIR / "README.md", *sorted((SOURCE_DIR / "docs").glob("*.md"))]


def blocks(language, pages=PAGES):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.M | re.S)
    return [pytest.param(block, id=f"{page.name}-{number}") for page in pages
            for number, block in enumerate(pattern.findall(page.read_text()))]


def test_the_cli_page_names_every_option(box):
    page = (SOURCE_DIR / "docs/cli.md").read_text()
    help_text = box.check(box.program, "--help") + box.check(box.program, "snapshot", "--help")
    assert [flag for flag in re.findall(r"--[a-z-]+", help_text) if flag not in page] == []


@pytest.mark.parametrize("block", blocks("console"))
def test_shown_output_is_real(box, block):
    (box.root / "tests").mkdir()
    shutil.copytree(MACHINES, box.root / "tests/machines")
    for example in block.replace("\\\n", "").split("$ ")[1:]:
        command, shown = example.split("\n", 1)
        assert box.call("bash", "-c", command).stdout == shown


@pytest.mark.parametrize("block", blocks("cpp"))
def test_library_examples_build_and_run(box, block):
    box.devinfo()
    box.write("app/main.cpp", block)
    box.write("app/CMakeLists.txt", "cmake_minimum_required(VERSION 3.16)\nproject(p CXX)\n"
              "find_package(IBDetect REQUIRED)\nadd_executable(app main.cpp)\n"
              "target_link_libraries(app PRIVATE IBDetect::probe)")
    box.check("cmake", "-S", "app", "-B", "out", f"-DCMAKE_CXX_FLAGS={SANITIZER_FLAGS}")
    box.check("cmake", "--build", "out")
    assert "mlx5_0" in box.check("out/app")


@pytest.mark.parametrize("block", blocks("python", [SOURCE_DIR / "docs/backends.md"]))
def test_the_setup_py_example_survives_spaces(box, block):
    box.devinfo()
    prefix = box.verbs("a b")
    output = box.check("python3", "-c", block + "print(os.environ['CMAKE_LIBRARY_PATH'])",
                       IBDETECT_VERBS_ROOT=prefix)
    assert output == f"{prefix}/lib\n"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)$", file.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
                              for heading in headings], f"{target}#{anchor}"
