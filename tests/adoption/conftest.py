"""Fixtures for the ways in which a project can take up ib-detect."""

import shutil
import subprocess
from pathlib import Path

import pytest

from adopter import Adopter
from downloads import Downloads, need
from sandbox import SOURCE_DIR, Sandbox


@pytest.fixture(scope="session")
def downloads(build_dir: Path) -> Downloads:
    return Downloads(build_dir / "downloads")


@pytest.fixture(scope="session")
def repository(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The working tree as a git repository, so that uncommitted changes are tested too."""
    folder = tmp_path_factory.mktemp("repository") / "ib detect"
    for name in ("cmake", "include", "packaging", "python", "src"):
        shutil.copytree(SOURCE_DIR / name, folder / name)
    for name in ("CMakeLists.txt", "README.md", "pyproject.toml"):
        shutil.copy(SOURCE_DIR / name, folder)
    for command in (["init", "--initial-branch=main"], ["add", "."], ["commit", "-m", "Add all"]):
        subprocess.run(
            [need("git", "git"), "-c", "user.name=Test", "-c", "user.email=test@example.org",
             *command],
            cwd=folder, env={"PATH": "/usr/bin:/bin"}, check=True, capture_output=True)
    return folder


@pytest.fixture
def adopter(box: Sandbox, repository: Path, build_dir: Path) -> Adopter:
    """Tests share compiled programs, unless they remove IBDETECT_CACHE_DIR from `box.env`."""
    box.env["IBDETECT_CACHE_DIR"] = str(build_dir / "adoption-programs")
    box.devinfo()
    return Adopter(box, repository)


@pytest.fixture
def old_cxx(downloads: Downloads) -> Path:
    """A user's toolchain that cannot build our code."""
    return downloads.conda("gcc-8") / "bin/x86_64-conda-linux-gnu-g++"
