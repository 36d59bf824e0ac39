"""Starting a job, and the pytorch check."""

import sys
from collections.abc import Iterator

from measure import Job, Row, Trial
from workspace import Workspace

ONE_LINER = "import subprocess, sys; subprocess.run([sys.argv[1], '-v'], capture_output=True)"


def large_pytorch(space: Workspace) -> str:
    """A 1 GB library without the transport, so that every name has to be read. Its 80,000 symbols
    are about as many, and as long, as those of the real libtorch_cpu.so."""
    space.write("site/torch/__init__.py")
    names = [f"_ZN2at4_ops{number}convolution_backward_overrideable4callERKNS_6TensorES3_S3_"
             for number in range(80_000)]
    source = space.write("site/torch/lib/names.s",
                         ".data\n" + "".join(f".globl {name}\n{name}:\n" for name in names)
                         + '.zero 1000000000\n.section .note.GNU-stack,"",@progbits\n')
    space.output("cc", "-shared", "-s", source, "-o", source.with_name("libtorch_cpu.so"))
    return str(space.root / "site")


def starting(space: Workspace) -> Iterator[Trial]:
    env = {"IBDETECT_DEVINFO": space.eight_adapters, "IBDETECT_MIN_MEMLOCK": "0"}
    command = [space.program, "run", "--", "true"]
    plain = Job("`run -- true`, 8 adapters", command, env, prints="selected")
    python = Job("Python running `ibv_devinfo -v`",
                 [sys.executable, "-c", ONE_LINER, space.eight_adapters])
    # The check does not decide, so the job starts. It is a Python in name only.
    stand_in = space.root / "python"
    stand_in.symlink_to("/bin/true")
    pytorch = Job("`run --with pytorch`, with a 1 GB PyTorch library",
                  [space.program, "run", "--with", "pytorch", "--", str(stand_in)],
                  env | {"PYTHONPATH": large_pytorch(space)}, prints="selected")
    yield Trial([Row(plain, [python], 1 / 3), Row(pytorch, [plain], most_extra_seconds=0.01)],
                runs=31)
