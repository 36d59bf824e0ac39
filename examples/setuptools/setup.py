"""Needs ib-detect and pkg-config on PATH: IBDETECT_MODE=on python setup.py build_ext --inplace"""

import os
import shlex
import subprocess
import sysconfig

from setuptools import Extension, setup  # type: ignore[import]

CONFIG = "build/config"
COMPILER = os.environ.get("CC") or sysconfig.get_config_var("CC")
subprocess.run(["ib-detect", "configure", "-o", CONFIG, "--compiler", COMPILER,
                "HAVE_DMABUF=ibv_reg_dmabuf_mr"], check=True)


def flags(kind: str) -> list[str]:
    command = ["pkg-config", kind, f"{CONFIG}/ibdetect-verbs.pc"]
    return shlex.split(os.fsdecode(subprocess.check_output(command)))


# setuptools compares whole seconds, so without `force` it can miss a change in the answer.
setup(name="app", options={"build_ext": {"force": True}}, ext_modules=[Extension(
    "app", ["app.c"], extra_compile_args=flags("--cflags"), extra_link_args=flags("--libs"))])
