"""Real toolchains and libraries from conda-forge and Debian, cached under the build folder."""

import fcntl
import os
import shutil
import subprocess
from pathlib import Path
from typing import Callable

from sandbox import TOOLS_PATH, unavailable

# Each value is the arguments of `micromamba create`.
ENVIRONMENTS = {
    "cmake-3.16": ["cmake=3.16.3"],
    "cmake-3.31": ["cmake=3.31"],
    "gcc-8": ["gxx_linux-64=8.5", "sysroot_linux-64=2.17"],
    "gcc-14": ["gxx_impl_linux-64=14"],
    "nvcc-12.6": ["cuda-version=12.6", "cuda-nvcc-impl", "cuda-cudart-dev"],
    "pytorch-cpu": ["pytorch-cpu", "libblas=*=*openblas"],
    "rdma-core-28": ["rdma-core=28.9"],
    "rdma-core-28-whole": ["rdma-core=28.9", "libnl"],
    "rdma-core-55": ["rdma-core=55"],
    "rdma-core-newest": ["rdma-core>=65"],
    "cuda-12": ["cuda-version=12.4", "cuda-cudart-dev", "cuda-crt-dev_linux-64"],
    "cuda-12-dangling": ["--no-deps", "cuda-cudart-dev=12.4.127",
                         "cuda-cudart-dev_linux-64=12.4.127", "cuda-crt-dev_linux-64=12.4"],
}

ARM64_PACKAGES = ["libc6", "libc6-dev", "linux-libc-dev", "libgcc-s1", "libibverbs1",
                  "libibverbs-dev", "libnl-3-200", "libnl-route-3-200"]


def need(program: str, package: str) -> str:
    return shutil.which(program, path=TOOLS_PATH) or unavailable(
        f"{program} is missing: install Debian's {package}")


def run(*command: object, cwd: Path | None = None, **env: str) -> None:
    result = subprocess.run([str(word) for word in command], cwd=cwd, env=os.environ | env,
                            capture_output=True, text=True, timeout=900)
    assert result.returncode == 0, result.stdout + result.stderr


class Downloads:
    def __init__(self, root: Path) -> None:
        self.root = root
        root.mkdir(parents=True, exist_ok=True)

    def _once(self, name: str, recipe: list[str], make: Callable[[Path], None]) -> Path:
        """A conda prefix cannot be renamed, so a stamp marks the folder as complete."""
        folder = self.root / name
        stamp = self.root / f"{name}.stamp"
        with stamp.open("a+") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            if stamp.read_text() != str(recipe) or not folder.is_dir():
                file.truncate(0)
                shutil.rmtree(folder, ignore_errors=True)
                make(folder)
                file.write(str(recipe))
        return folder

    def conda(self, name: str) -> Path:
        def make(folder: Path) -> None:
            micromamba = shutil.which("micromamba") or unavailable(
                f"micromamba is missing, and {name} comes from conda-forge")
            run(micromamba, "create", "--yes", "--quiet", "--prefix", folder,
                "--override-channels", "--channel", "conda-forge", *ENVIRONMENTS[name],
                CONDA_PKGS_DIRS=str(self.root / "conda-packages"))

        return self._once(name, ENVIRONMENTS[name], make)

    def arm64_sysroot(self) -> Path:
        """Unpacked with a private apt state, so that the system gains no architecture."""
        def make(folder: Path) -> None:
            state = self.root / "apt"
            shutil.rmtree(state, ignore_errors=True)
            (state / "lists/partial").mkdir(parents=True)
            (state / "status").touch()
            apt = [need("apt-get", "apt"), "-qq", f"-oDir::State={state}", f"-oDir::Cache={state}",
                   f"-oDir::State::status={state}/status", "-oAPT::Architecture=arm64",
                   "-oAPT::Architectures=arm64", "-oAcquire::Languages=none"]
            # A third party's source may have no arm64 list. The download fails if that matters.
            subprocess.run([*apt, "update"], capture_output=True, timeout=600)
            run(*apt, "download", *ARM64_PACKAGES, cwd=state)
            for package in state.glob("*.deb"):
                run("dpkg", "-x", package, folder)
            shutil.rmtree(state)

        return self._once("arm64-sysroot", ARM64_PACKAGES, make)
