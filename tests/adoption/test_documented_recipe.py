"""The FetchContent recipe of docs/install.md takes an installed copy, and otherwise compiles."""

import re
import shutil

import pytest

from adopter import VERSION, WITH_VERBS
from sandbox import SOURCE_DIR, TOOLS_PATH


@pytest.fixture
def recipe(repository):
    text = (SOURCE_DIR / "docs/install.md").read_text().split("```cmake\n")[1].split("```")[0]
    assert f"FIND_PACKAGE_ARGS {VERSION})" in text
    return text.replace("<url>", f'"file://{repository}"').replace("<commit>", "main")


def was_fetched(adopter):
    return (adopter.build_dir / "_deps/ibdetect-src").exists()


def test_an_installed_copy_is_taken_and_asked_once(adopter, box, recipe):
    adopter.write("installed", recipe)
    box.devinfo(then=f'echo >>"{box.root}/runs"')
    assert "compiling" not in adopter.configure()
    assert not was_fetched(adopter) and (box.root / "runs").read_text() == "\n"
    assert adopter.output() == WITH_VERBS


def test_the_search_for_a_copy_asks_for_no_verdict(adopter, box, recipe):
    adopter.write("installed", recipe.replace("REQUIRED)", "REQUIRED COMPONENTS link)"))
    box.devinfo(then=f'echo >>"{box.root}/runs"')
    adopter.configure()
    assert adopter.results()["link_FOUND"] == "TRUE" and not (box.root / "runs").exists()


@pytest.mark.parametrize("copy", ["none", "too old", "damaged"])
def test_the_probe_is_built_when_no_copy_serves(adopter, box, recipe, copy):
    prefix = box.root / "copy"
    if copy != "none":
        shutil.copytree(box.prefix, prefix)
    if copy == "too old":
        file = prefix / "lib/cmake/IBDetect/IBDetectConfigVersion.cmake"
        file.write_text(re.sub(rf'"{VERSION}\.\d+"', '"0.1.0"', file.read_text()))
    if copy == "damaged":
        (prefix / "libexec/ib-detect/ib-detect-cmake").write_bytes(b"\x7fELF\0")
    adopter.write("installed", recipe)
    adopter.configure(PATH=f"{prefix}/bin:{TOOLS_PATH}")
    assert was_fetched(adopter) and adopter.output() == WITH_VERBS


def test_a_project_that_asks_for_the_first_release_is_served(adopter):
    adopter.write("installed", "find_package(IBDetect 0.1 REQUIRED)")
    adopter.configure()
    assert adopter.output() == WITH_VERBS
