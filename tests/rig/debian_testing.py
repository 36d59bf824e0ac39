"""Debian testing's Gloo and PyTorch, unpacked into a folder. Nothing is installed on the host.

Debian 12's Gloo dates from 2022. This one is current, and this PyTorch has its ibverbs transport.
"""

from pathlib import Path

from cache import Unavailable, cached, output

RELEASE = "forky"
PACKAGES = ("python3-torch", "libgloo-dev", "ibverbs-providers", "ibverbs-utils")
KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"

TESTING = "/testing"  # where the guest sees the folder
LIBRARIES = "usr/lib/x86_64-linux-gnu"
LOADER = f"{LIBRARIES}/ld-linux-x86-64.so.2"


def fetch_testing(cache: Path) -> Path:
    """Returns the cached folder, downloading 250 MB on first use. Raises Unavailable."""
    def make(scratch: Path, root: Path) -> None:
        for package in _download(scratch):
            output(scratch, "dpkg-deb", "-x", package, root)
        _finish_install(root)

    return cached(cache / "testing", (RELEASE, *PACKAGES), make)


def current_gloo_flags(root: Path) -> list[str]:
    """Makes the host's compiler build a program that runs on this Gloo in the guest."""
    return ["-pthread", f"-isystem{root}/usr/include", f"{root}/usr/lib/libgloo.so",
            "-Wl,--allow-shlib-undefined", f"-Wl,--dynamic-linker={TESTING}/{LOADER}",
            # The old kind of run path also serves the libraries' own dependencies.
            f"-Wl,--disable-new-dtags,-rpath={_library_path(TESTING)}"]


def _library_path(root: str | Path) -> str:
    return f"{root}/{LIBRARIES}:{root}/usr/lib:{root}/{LIBRARIES}/libibverbs"


def _download(state: Path) -> list[Path]:
    """Uses the host's own Debian mirror, with private lists in which nothing is installed."""
    for name in ("lists/partial", "archives/partial"):
        (state / name).mkdir(parents=True)
    (state / "status").touch()
    apt = ["apt-get", "-qq", f"-oDir::State={state}", f"-oDir::State::status={state}/status",
           f"-oDir::Cache={state}", f"-oDir::Etc::SourceList={state}/sources.list",
           "-oDir::Etc::SourceParts=-", "-oAcquire::Languages=none", "-oAcquire::Retries=3"]
    try:
        mirrors = output(state, "apt-get", "indextargets", "--format", "$(REPO_URI)",
                         "Label: Debian").split()
        if not mirrors:
            raise RuntimeError("apt knows no Debian mirror (try apt-get update)")
        (state / "sources.list").write_text(
            f"deb [signed-by={KEYRING}] {mirrors[0]} {RELEASE} main\n")
        output(state, *apt, "update", "--error-on=any")
        output(state, *apt, "install", "--download-only", "--no-install-recommends", *PACKAGES)
    except RuntimeError as error:
        raise Unavailable(f"cannot download Debian {RELEASE}'s packages: {error}")
    return sorted(state.glob("archives/*.deb"))


def _finish_install(root: Path) -> None:
    """Does what the packages' scripts would, as far as a chroot into the folder needs it."""
    for name in ("dev", "opt", "proc", "sys", "tmp"):
        (root / name).mkdir(exist_ok=True)
    for name in ("bin", "lib", "lib64"):
        (root / name).symlink_to(f"usr/{name}")
    for name in ("blas", "lapack"):
        (root / LIBRARIES / f"lib{name}.so.3").symlink_to(f"{name}/lib{name}.so.3")
    (root / "etc/hosts").write_text("127.0.0.1 localhost softroce\n")
    # One import on the host leaves the bytecode that the guest would take a minute to compile.
    output(root, root / LOADER, "--library-path", _library_path(root), root / "usr/bin/python3",
           "-I", "-c", "import torch.distributed")
