"""Debian's kernel and the modules that the guest needs, downloaded once into a cache folder."""

import lzma
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from cache import Unavailable, cached, output

META_PACKAGE = "linux-image-amd64"
# rdma_rxe asks the crypto API for crc32 at run time, so no dependency list names that module.
MODULES = ("virtio_pci", "9pnet_virtio", "9p", "crc32_generic", "ib_uverbs", "rdma_rxe", "dummy",
           "ipip", "virtio_net", "veth", "8021q", "sch_ingress", "cls_u32", "act_gact", "macvlan",
           "vxlan", "bonding")


@dataclass(frozen=True)
class Kernel:
    image: Path
    modules: Path  # a folder whose files, in name order, load without a missing dependency


def fetch_kernel(cache: Path) -> Kernel:
    """Returns the cached kernel, downloading it on first use. Raises Unavailable."""
    def make(scratch: Path, kept: Path) -> None:
        output(scratch, "dpkg-deb", "-x", _download(scratch).name, "unpacked")
        _keep_needed_files(scratch / "unpacked", kept)

    folder = cached(cache / "kernel", MODULES, make)
    return Kernel(folder / "vmlinuz", folder / "modules")


def _download(folder: Path) -> Path:
    try:
        depends = output(folder, "apt-cache", "depends", META_PACKAGE)
        package = re.search(r"Depends: (linux-image-\S+)", depends)
        if package is None:
            raise RuntimeError(f"{META_PACKAGE} names no kernel")
        output(folder, "apt-get", "-o", "Acquire::Retries=3", "download", package[1])
    except RuntimeError as error:
        raise Unavailable(f"cannot download Debian's kernel (try apt-get update): {error}")
    return next(folder.glob("*.deb"))


def _keep_needed_files(unpacked: Path, kept: Path) -> None:
    image = next(unpacked.glob("boot/vmlinuz-*"))
    release = image.name.removeprefix("vmlinuz-")
    if not (unpacked / "lib").exists():
        (unpacked / "lib").symlink_to("usr/lib")
    output(unpacked, "depmod", "-b", ".", release)
    plan = output(unpacked, "modprobe", "-d", ".", "-S", release, "-C", os.devnull,
                  "--show-depends", "-a", *MODULES)
    paths = dict.fromkeys(re.findall(r"^insmod .*(lib/modules/\S+)", plan, re.MULTILINE))

    (kept / "modules").mkdir(parents=True)
    shutil.copyfile(image, kept / "vmlinuz")
    for position, path in enumerate(unpacked / name for name in paths):
        code = lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()
        (kept / "modules" / f"{position:02}-{path.name.removesuffix('.xz')}").write_bytes(code)
