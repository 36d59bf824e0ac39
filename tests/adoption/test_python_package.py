"""pip builds the package from a git repository, and fresh virtual environments use it."""

import json
import subprocess

import pytest

from adopter import VERSION
from sandbox import MACHINES, SOURCE_DIR, TOOLS_PATH

# Optimizing would only slow the build.
BUILD_OPTIONS = ["--no-build-isolation", "--no-index", "--config-settings=cmake.build-type=None"]


@pytest.fixture(scope="module")
def python(downloads):
    return downloads.conda("python-build") / "bin/python"


@pytest.fixture(scope="module")
def from_git(repository, tmp_path_factory):
    """pip keeps what it built from a commit, so the tests share one build."""
    commit = (repository / ".git/refs/heads/main").read_text().strip()
    return [*BUILD_OPTIONS, "--cache-dir", tmp_path_factory.mktemp("pip"),
            f"ib-detect @ git+{repository.as_uri()}@{commit}"]


@pytest.fixture(scope="module")
def wheel(python, from_git, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([python, "-m", "pip", "wheel", *from_git], cwd=folder, check=True,
                   env={"PATH": TOOLS_PATH, "HOME": str(folder)})
    (file,) = folder.glob("*.whl")
    return file


def new_environment(box, python, *options):
    """Neither the environment nor another ib-detect is on PATH."""
    box.env["PATH"] = TOOLS_PATH
    box.check(python, "-m", "venv", "--without-pip", *options, "the venv")
    return box.root / "the venv/bin"


def pip_install(box, python, venv, *arguments):
    box.check(python, "-m", "pip", "--python", venv / "python", "install", *arguments)


def test_the_wheel_gives_the_command_and_the_module(box, python, wheel):
    assert wheel.name.startswith(f"ib_detect-{VERSION}") and "-py3-none-linux_" in wheel.name
    venv = new_environment(box, python)
    pip_install(box, python, venv, "--no-index", wheel)
    assert (venv / "ib-detect-traffic").exists()

    def evaluate(expression):
        return box.call(venv / "python", "-c",
                        f"import ibdetect, json; print(json.dumps(ibdetect.{expression}))")

    for machine in ("made-up-ib-8gpu.json", "made-up-efa.json"):
        replay = ["--replay", str(MACHINES / machine)]
        assert json.loads(evaluate(f"detect(*{replay})").stdout) == box.report(*replay)
    box.devinfo()
    switches = json.loads(evaluate("flags('gloo')").stdout)
    assert "-DUSE_IBVERBS=ON" in switches
    assert switches == box.check(venv / "ib-detect", "flags", "gloo").splitlines()
    for expression, cause in [("detect('--mode', 'maybe')", "'maybe' is not a mode"),
                              ("flags('gloo', '--mode=on', '--verbs-root=/nowhere')", "/nowhere")]:
        assert cause in evaluate(expression).stderr.partition("ibdetect.Error: ")[2]

    box.no_device()
    example = (SOURCE_DIR / "docs/python.md").read_text().split("```python3")[1].split("```")[0]
    assert "Fix:" in box.check(venv / "python", "-c", example)


def test_another_build_finds_the_package_that_came_from_a_git_url(box, python, from_git):
    venv = new_environment(box, python, "--system-site-packages")
    pip_install(box, python, venv, *from_git)
    assert VERSION in box.check(venv / "ib-detect", "--version")
    box.write("user/pyproject.toml", """
        [build-system]
        requires = ["scikit-build-core", "ib-detect"]
        build-backend = "scikit_build_core.build"
        [project]
        name = "user"
        version = "1"
        """)
    box.write("user/app.c", "int main(void) { return 40 + IBDETECT_HAVE_IBVERBS; }\n")
    box.write("user/CMakeLists.txt", """
        cmake_minimum_required(VERSION 3.16)
        project(user C)
        find_package(IBDetect REQUIRED)
        add_executable(app app.c)
        ibdetect_target_link(app PRIVATE)
        install(TARGETS app DESTINATION "${SKBUILD_SCRIPTS_DIR}")""")
    box.devinfo()
    pip_install(box, python, venv, *BUILD_OPTIONS, "./user")
    assert box.call(venv / "app").returncode == 41
