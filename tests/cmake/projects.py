"""Configures and builds the small projects in this folder."""

from pathlib import Path

from sandbox import Sandbox


def command(project: str, *arguments: object, out: str = "out") -> list[object]:
    return ["cmake", "-Werror=author", "-S", Path(__file__).parent / project, "-B", out, *arguments]


def status_lines(log: str) -> list[str]:
    return [line for line in log.splitlines() if "IBDetect" in line]


def built_output(box: Sandbox, program: str = "out/probe") -> str:
    box.check("cmake", "--build", program.split("/")[0])
    return box.check(program)


def flat(text: str) -> str:
    return " ".join(text.split())
