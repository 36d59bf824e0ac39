"""Writes each made-up-*.json snapshot that is missing. Usage, as root: make_up.py PATH_TO_IB_DETECT

No such machine was at hand. Each is a tree of invented files and stand-in tools, mounted over the
real ones in a private namespace and recorded by the real program. One that exists is never written
again, because it shows that snapshots of earlier releases still replay.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

COVERED = ("sys", "opt", "dev", "proc", "usr/local")


class Machine:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.env = ["PATH=/opt/bin:/usr/bin", "IBDETECT_DEVINFO=/opt/bin/ibv_devinfo"]
        self.devinfo = ""
        self.gpus = ""
        for folder in COVERED:
            (root / folder).mkdir(parents=True)
        self.write("proc/self/status", "Uid:\t1000\nCapEff:\t0000000000004000\n")

    def write(self, path: str, text: str) -> None:
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)

    def empty(self, path: str) -> None:
        """A file with nothing in it; for a library, an archive with no member."""
        self.write(path, "!<arch>\n" if path.endswith(".so") else "")

    def link(self, path: str, target: str) -> None:
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).symlink_to(target)

    def tool(self, path: str, output: str) -> None:
        self.write(path, f"#!/bin/sh\nprintf %s '{output}'\n")
        (self.root / path).chmod(0o755)

    def pci(self, switch: int, slot: int, vendor: str, pci_class: str) -> str:
        """A device behind one of several PCI switches. Returns its folder."""
        bus = 0x10 + 0x10 * switch
        address = f"0000:{bus + 3 + slot:02x}:00.0"
        folder = (f"sys/devices/pci0000:{bus:02x}/0000:{bus:02x}:01.0/0000:{bus + 1:02x}:00.0/"
                  f"0000:{bus + 2:02x}:{slot:02x}.0/{address}")
        for name, value in {"vendor": vendor, "class": pci_class, "device": "0x1021",
                            "numa_node": switch // 4}.items():
            self.write(f"{folder}/{name}", f"{value}\n")
        self.link(f"sys/bus/pci/devices/{address}", f"/{folder}")
        return folder

    def adapter(self, name: str, switch: int, link: str, lane_gbps: int, board: str = "",
                **changes: str) -> None:
        """`changes` replace what ibv_devinfo prints for the port."""
        efa = link == "Unspecified"
        vendor = "0x1d0f" if efa else "0x1414" if name.startswith("mana") else "0x02c9"
        folder = self.pci(switch, 1, "0x15b3" if vendor == "0x02c9" else vendor,
                          "0x020700" if link == "InfiniBand" else "0x020000")
        self.write(f"{folder}/infiniband/{name}/node_type", "")
        self.link(f"sys/class/infiniband/{name}/device", f"/{folder}")
        guid = f"0200:5e00:0000:{switch + 1:04x}"
        gids = [f"fe80:0000:0000:0000:{guid}"]
        if link == "Ethernet":
            addresses = [gids[0], changes.pop("address", f"::ffff:192.0.2.{switch + 1}")]
            gids = [f"{address}, RoCE {version}" for version in ("v1", "v2")
                    for address in addresses if address]
        port = {"state": "PORT_ACTIVE (4)", "active_mtu": "4096 (5)", "link_layer": link,
                "gid_tbl_len": "8", "active_width": "4X (2)", "active_speed": f"{lane_gbps}.0 Gbps"}
        port |= changes | {f"GID[{index:3}]": gid for index, gid in enumerate(gids)}
        self.devinfo += (
            f"hca_id:\t{name}\n\ttransport:\t\t\t{'unspecified (4)' if efa else 'InfiniBand (0)'}\n"
            f"\tfw_ver:\t\t\t\t{'0.0.0.0' if efa else '28.39.1002'}\n\tnode_guid:\t\t\t{guid}\n"
            f"\tvendor_id:\t\t\t{vendor}\n" + (f"\tboard_id:\t\t\t{board}\n" if board else "")
            + "\tphys_port_cnt:\t\t\t1\n\t\tport:\t1\n"
            + "".join(f"\t\t\t{key}:\t\t{value}\n" for key, value in port.items()) + "\n")

    def rails(self, count: int, link: str, lane_gbps: int, board: str, **changes: str) -> None:
        """Further adapters of one model, named on from the last."""
        first = self.devinfo.count("hca_id")
        for number in range(first, first + count):
            self.adapter(f"mlx5_{number}", number, link, lane_gbps, board, **changes)

    def nvidia(self, count: int, model: str, capability: str) -> None:
        for switch in range(count):
            address = Path(self.pci(switch, 0, "0x10de", "0x030200")).name.upper()
            self.gpus += f"GPU-{switch:08x}, 0000{address}, 550.90.07, {capability}, {model}\n"
        self.tool("opt/bin/nvidia-smi", self.gpus)
        self.write("usr/local/cuda/include/cuda.h", "#define CUDA_VERSION 12040\n")
        for name in ("include/cuda_runtime.h", "include/crt/host_config.h", "lib64/libcudart.so"):
            self.empty(f"usr/local/cuda/{name}")
        self.tool("usr/local/cuda/bin/nvcc", "compute_70\ncompute_80\ncompute_86\ncompute_90\n")


def ib_8gpu(machine: Machine) -> None:
    for switch in range(8):
        machine.adapter(f"mlx5_{switch}", switch, "InfiniBand", 100)
    machine.nvidia(8, "NVIDIA H100 80GB HBM3", "9.0")
    machine.write("proc/modules", "nvidia_peermem 16384 0 - Live 0x0\n")


def roce_pod(machine: Machine) -> None:
    """A Kubernetes pod that was given one of its host's two adapters."""
    machine.adapter("mlx5_1", 1, "Ethernet", 25)
    machine.write("sys/class/infiniband/mlx5_0/node_type", "1: CA\n")
    machine.write("sys/class/infiniband_verbs/uverbs0/ibdev", "mlx5_0\n")
    machine.env.append("KUBERNETES_SERVICE_HOST=192.0.2.250")


def efa(machine: Machine) -> None:
    machine.adapter("rdmap20s0", 0, "Unspecified", 25)
    machine.nvidia(2, "NVIDIA A100-SXM4-40GB", "8.0")


def amd(machine: Machine) -> None:
    machine.adapter("mlx5_0", 0, "InfiniBand", 50)
    for switch in range(2):
        machine.pci(switch, 0, "0x1002", "0x038000")
        machine.write(f"sys/class/kfd/kfd/topology/nodes/{switch + 1}/properties",
                      "simd_count 416\ngfx_target_version 90010\ndomain 0\n"
                      f"location_id {(0x13 + 0x10 * switch) << 8}\n")
    machine.write("opt/rocm/.info/version", "6.1.2-119\n")
    for name in ("include/hip/hip_runtime.h", "include/hip/hip_version.h", "lib/libamdhip64.so"):
        machine.empty(f"opt/rocm/{name}")
    machine.write("dev/kfd", "")


def ipu_pod_host(machine: Machine) -> None:
    machine.adapter("mlx5_0", 0, "Ethernet", 25)
    sdk = "opt/gc/poplar_sdk-ubuntu_20_04-3.3.0+1403-0000000000"
    for name in ("include/poplar/Graph.hpp", "include/poplar/Engine.hpp", "lib/libpoplar.so"):
        machine.empty(f"{sdk}/poplar-ubuntu_20_04-3.3.0+7857-0000000000/{name}")
    machine.write(f"{sdk}/enable", "")
    machine.write(f"{sdk}/poptorch-3.3.0+113432-cp38-cp38-linux_x86_64.whl", "")
    machine.env += ["IPUOF_VIPU_API_HOST=192.0.2.200", "IPUOF_VIPU_API_PARTITION_ID=p16"]


DOWN = {"state": "PORT_DOWN (1)", "active_speed": "10.0 Gbps"}
COMPUTE, OTHER = "MT_0000000838", "MT_0000000225"


def b200_no_network(machine: Machine) -> None:
    machine.rails(4, "InfiniBand", 25, "MT_0000001121", active_mtu="512 (2)")


def b200_roce(machine: Machine) -> None:
    b200_no_network(machine)
    machine.rails(4, "Ethernet", 100, COMPUTE)


def rail_down(machine: Machine) -> None:
    machine.rails(1, "InfiniBand", 100, COMPUTE, **DOWN)
    machine.rails(3, "InfiniBand", 100, COMPUTE)
    machine.rails(1, "Ethernet", 25, OTHER)


def all_rails_down(machine: Machine) -> None:
    machine.rails(8, "InfiniBand", 100, COMPUTE, **DOWN)
    machine.rails(2, "Ethernet", 10, OTHER)


def roce_and_ib_storage(machine: Machine) -> None:
    machine.rails(1, "InfiniBand", 50, OTHER)
    machine.rails(4, "Ethernet", 100, COMPUTE)


def unaddressed_twin(machine: Machine) -> None:
    machine.rails(1, "Ethernet", 50, COMPUTE, address="")
    machine.rails(1, "Ethernet", 50, COMPUTE)


def ib_and_spare_ethernet(machine: Machine) -> None:
    machine.rails(2, "Ethernet", 25, OTHER, **DOWN)
    machine.rails(1, "InfiniBand", 25, COMPUTE)


def roce_and_spare_ib(machine: Machine) -> None:
    machine.rails(2, "InfiniBand", 25, OTHER, **DOWN)
    machine.rails(1, "Ethernet", 25, COMPUTE)


def small_mtu(machine: Machine) -> None:
    machine.rails(1, "Ethernet", 25, COMPUTE, active_mtu="512 (2)")


def mana(machine: Machine) -> None:
    machine.adapter("mana_0", 0, "Ethernet", 25)


def limited_partition(machine: Machine) -> None:
    machine.rails(1, "InfiniBand", 100, COMPUTE)
    machine.write("sys/class/infiniband/mlx5_0/ports/1/pkeys/0", "0x7fff\n")
    machine.write("sys/class/infiniband/mlx5_0/ports/1/pkeys/1", "0x8003\n")


def xdr(machine: Machine) -> None:
    """Its ibv_devinfo is older than the adapter, and prints half the rate."""
    machine.rails(1, "InfiniBand", 100, COMPUTE)
    machine.write("sys/class/infiniband/mlx5_0/ports/1/rate", "800 Gb/sec (4X XDR)\n")


def record(program: str, describe: Callable[[Machine], None]) -> None:
    name = describe.__name__.replace("_", "-")
    file = Path(__file__).parent / f"made-up-{name}.json"
    if file.exists():
        return
    with tempfile.TemporaryDirectory() as folder:
        machine = Machine(Path(folder))
        describe(machine)
        machine.tool("opt/bin/ibv_devinfo", machine.devinfo)
        shutil.copy(program, machine.root / "opt/bin")
        mounts = "".join(f"mount --bind {folder}/{path} /{path}; " for path in COVERED)
        text = subprocess.check_output(
            ["unshare", "-mu", "sh", "-ec", f'{mounts}hostname {name}; exec env -i "$@"', "-",
             *machine.env, "/opt/bin/ib-detect", "snapshot"], cwd="/")
    snapshot = {"note": "Made up by make_up.py; this machine does not exist."} | json.loads(text)
    file.write_text(json.dumps(snapshot, indent=1) + "\n")


if __name__ == "__main__":
    for description in (ib_8gpu, roce_pod, efa, amd, ipu_pod_host, b200_no_network, b200_roce,
                        rail_down, all_rails_down, roce_and_ib_storage, unaddressed_twin,
                        ib_and_spare_ethernet, roce_and_spare_ib, small_mtu, mana,
                        limited_partition, xdr):
        record(sys.argv[1], description)
