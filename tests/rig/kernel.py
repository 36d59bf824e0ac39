"""Debian's kernel and the modules that the guest needs, downloaded once into a cache folder."""

import lzma
import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

META_PACKAGE = "linux-image-amd64"
# rdma_rxe asks the crypto API for crc32 at run time, so no dependency list names that module.
MODULES = ("virtio_pci", "9pnet_virtio", "9p", "crc32_generic", "ib_uverbs", "rdma_rxe", "dummy",
           "ipip")
SYSTEM_PATH = "/usr/sbin:/usr/bin:/sbin:/bin"


class Unavailable(Exception):
    """This machine cannot run the rig. The message says what it lacks."""


@dataclass(frozen=True)
class Kernel:
    image: Path
    modules: Path  # a folder whose files, in name order, load without a missing dependency


def fetch_kernel(cache: Path) -> Kernel:
    """Returns the cached kernel, downloading it on first use. Raises Unavailable."""
    folder = cache / "kernel"
    kernel = Kernel(folder / "vmlinuz", folder / "modules")
    listing = folder / "modules.txt"
    if listing.is_file() and tuple(listing.read_text().split()) == MODULES:
        return kernel

    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache) as name:
        scratch = Path(name).resolve()
        unpacked, kept = scratch / "unpacked", scratch / "kept"
        _output(scratch, "dpkg-deb", "-x", _download(scratch).name, unpacked.name)
        _keep_needed_files(unpacked, kept)
        (kept / listing.name).write_text("\n".join(MODULES) + "\n")
        shutil.rmtree(folder, ignore_errors=True)
        kept.rename(folder)  # last, so that an interrupted download is never taken for a cache
    return kernel


def _download(folder: Path) -> Path:
    try:
        depends = _output(folder, "apt-cache", "depends", META_PACKAGE)
        package = re.search(r"Depends: (linux-image-\S+)", depends)
        if package is None:
            raise RuntimeError(f"{META_PACKAGE} names no kernel")
        _output(folder, "apt-get", "-o", "Acquire::Retries=3", "download", package[1])
    except RuntimeError as error:
        raise Unavailable(f"cannot download Debian's kernel (try apt-get update): {error}")
    return next(folder.glob("*.deb"))


def _keep_needed_files(unpacked: Path, kept: Path) -> None:
    image = next(unpacked.glob("boot/vmlinuz-*"))
    release = image.name.removeprefix("vmlinuz-")
    if not (unpacked / "lib").exists():
        (unpacked / "lib").symlink_to("usr/lib")
    _output(unpacked, "depmod", "-b", ".", release)
    plan = _output(unpacked, "modprobe", "-d", ".", "-S", release, "-C", os.devnull,
                   "--show-depends", "-a", *MODULES)
    paths = dict.fromkeys(re.findall(r"^insmod .*(lib/modules/\S+)", plan, re.MULTILINE))

    (kept / "modules").mkdir(parents=True)
    shutil.copyfile(image, kept / "vmlinuz")
    for position, path in enumerate(unpacked / name for name in paths):
        code = lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()
        (kept / "modules" / f"{position:02}-{path.name.removesuffix('.xz')}").write_bytes(code)


def _output(folder: Path, *command: str) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False,
                          env={**os.environ, "PATH": SYSTEM_PATH, "LC_ALL": "C"})
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(command)}: {done.stderr.strip()}")
    return done.stdout
