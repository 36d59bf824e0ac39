"""`run`, `env` and the pytorch check, with real Pythons and stand-ins for PyTorch's files."""

import resource
import signal
import sys
from pathlib import Path

import pytest

from sandbox import ONE_DEVICE, SOURCE_DIR, codes

IBVERBS = "_ZN4gloo9transport7ibverbs12CreateDeviceERKNS1_4attrE"
VERSION = f"python{sys.version_info.major}.{sys.version_info.minor}"
SHOW = "import os; print(os.environ.get('GLOO_DEVICE_TRANSPORT', 'tcp'))"


@pytest.fixture(autouse=True)
def device(box):
    box.devinfo()


def add_torch(box, folder, ibverbs, sources=True):
    """The stock one holds the name as plain data, which must not pass for the symbol."""
    package = box.root / folder / "torch"
    if sources:
        box.write(package / "__init__.py", "raise SystemExit('torch was imported')")
    code = f"void {IBVERBS}(void); void f(void) {{ {IBVERBS}(); }}"
    box.shared_library(package / "lib/libtorch_cpu.so",
                       code if ibverbs else f'const char* text = "{IBVERBS}";')
    return package


def venv(box, name, *options):
    box.check(sys.executable, "-m", "venv", "--without-pip", *options, name)
    return box.root / name / "bin/python", Path(name) / "lib" / VERSION / "site-packages"


def transport(box, *command, **env):
    return box.check(box.program, "run", "--", *command, **env).strip()


def test_the_job_replaces_us(box):
    result = box.call("sh", "-c", 'echo $$; exec ib-detect run -- sh -c "echo \\$\\$; exit 42"')
    first, second = result.stdout.split()
    assert (first, result.returncode, len(result.stderr.splitlines())) == (second, 42, 1)
    assert "mlx5_0:1" in result.stderr
    assert box.run("run", "--", "sh", "-c", "kill $$").returncode == -signal.SIGTERM
    assert box.check(box.program, "run", "--", "printf", "<%s>", "--help", "", "a b",
                     "--") == "<--help><><a b><-->"


def test_a_command_that_cannot_start_exits_as_in_a_shell(box):
    assert box.run("run", "--", "no-such-program").returncode == 127
    assert box.run("run", "--", box.write("plain")).returncode == 126


@pytest.mark.parametrize("output, then, status", [
    (ONE_DEVICE.replace("PORT_ACTIVE (4)", "PORT_DOWN (1)"), "", 1), ("", "kill -SEGV $$", 3)])
def test_a_bad_node_starts_nothing(box, output, then, status):
    box.devinfo(output, then)
    result = box.run("run", "--", "echo", "started")
    assert (result.returncode, result.stdout) == (status, "")
    assert "fix" in result.stderr


def test_run_needs_no_compiler_and_ignores_build_settings(box):
    spy = box.script("spy", "touch ran")
    python, site = venv(box, "v")
    add_torch(box, site, True)
    assert transport(box, python, "-c", SHOW, CC=spy, PKG_CONFIG=spy, IBDETECT_COMPILER=spy,
                     IBDETECT_MODE="off", USE_GLOO_IBVERBS="?", IBDETECT_TARGET="none.json",
                     IBDETECT_SYSROOT="none") == "IBVERBS"
    assert not (box.root / "ran").exists()


def test_run_raises_the_soft_memlock_limit(box):
    hard = resource.getrlimit(resource.RLIMIT_MEMLOCK)[1]
    shown = box.check("sh", "-c", "ulimit -S -l 0; ib-detect run -- sh -c 'ulimit -S -l'").strip()
    assert shown == ("unlimited" if hard == resource.RLIM_INFINITY else str(hard // 1024))


def test_the_commands_python_beats_the_active_one(box):
    good, good_site = venv(box, "good")
    stock, stock_site = venv(box, "stock env")
    add_torch(box, good_site, True)
    add_torch(box, stock_site, False)
    active = {"PATH": f"{good.parent}:{box.env['PATH']}"}
    plain = box.write("plain", f"#!{good}\n{SHOW}")
    disguised = box.write("disguised",
                          f"#!/bin/sh\n'''exec' \"{stock}\" \"$0\" \"$@\"\n' '''\n{SHOW}")
    through_env = box.write("through-env", f"#!/usr/bin/env python3\n{SHOW}")
    for script in (plain, disguised, through_env):
        script.chmod(0o755)
    assert transport(box, plain) == transport(box, through_env, **active) == "IBVERBS"
    assert transport(box, "printenv", "GLOO_DEVICE_TRANSPORT", **active) == "IBVERBS"
    for command in ([stock, "-c", SHOW], [disguised], ["nice", "-n", "1", stock, "-c", SHOW],
                    ["sh", "-c", f'cd .; "{stock}" -c "$0"', SHOW],
                    ["env", f"PATH={stock.parent}", "python", "-c", SHOW],
                    ["env", "GLOO_SOCKET_IFNAME=eth0", "python", "-c", SHOW]):
        assert transport(box, *command, **active) == "tcp", command


@pytest.mark.parametrize("code, expected", [
    ("# conda activate is not needed\npython3 -V", "IBVERBS"), (": .", "IBVERBS"),
    ("{good} -V", "IBVERBS"), ("{stock} -V", "tcp"), ("python -V && {stock} -V", "tcp"),
    ("cd stock && bin/python -V", "tcp"), ("true || . stock/bin/activate", "tcp"),
    ("if false; then source setup.sh; fi", "tcp"), ("export PATH=$HOME:$PATH", "tcp"),
    ("${{PYTHON-true}}", "tcp"), ("export GLOO_SOCKET_IFNAME=eth0", "tcp"),
    ("TORCH_GLOO_IBV_NAME=other python -V", "tcp")])
def test_shell_code_gets_rdma_only_if_it_plainly_runs_one_python(box, code, expected):
    pythons = {}
    for name in ("good", "stock"):
        pythons[name] = box.script(f"{name}/bin/python3", "")
        (box.root / name / "bin/python").symlink_to("python3")
        add_torch(box, f"{name}/lib/{VERSION}/site-packages", name == "good")
    active = {"PATH": f"{box.root}/good/bin:{box.env['PATH']}"}
    code = code.format(**pythons) + '\necho "${GLOO_DEVICE_TRANSPORT-tcp}"'
    script = box.script("job.sh", code)
    for command in ([script, "--with", "module"], ["bash", "-e", script], ["sh", "-ec", code]):
        assert transport(box, *command, **active) == expected, command


@pytest.mark.parametrize("layout", ["pythonpath", "user", "shared", "path-file", "finder", "split"])
@pytest.mark.parametrize("ibverbs", [True, False])
def test_each_kind_of_install(box, layout, ibverbs):
    python, site = venv(box, "v", *(["--system-site-packages"] if layout == "shared" else []))
    env = {}
    if layout == "pythonpath":
        add_torch(box, site, not ibverbs)
        env["PYTHONPATH"] = add_torch(box, "mine", ibverbs).parent
    elif layout in ("user", "shared"):
        add_torch(box, f".local/lib/{VERSION}/site-packages", ibverbs)
        python = python if layout == "shared" else sys.executable
    elif layout == "path-file":
        box.write(site / "easy-install.pth", f"{add_torch(box, 'src', ibverbs).parent}\r\n")
    elif layout == "finder":
        box.write(site / "__editable___torch_2_9_0_finder.py",
                  f"MAPPING: dict[str, str] = {{'torch': '{add_torch(box, 'src', ibverbs)}'}}\n")
    else:
        box.write(site / "_torch_editable.pth", f"import sys\n{box.root}/src\n")
        box.write("src/torch/__init__.py")
        add_torch(box, site, ibverbs, sources=False)
    assert transport(box, python, "-c", SHOW, **env) == ("IBVERBS" if ibverbs else "tcp")


def test_what_python_would_not_import_does_not_count(box):
    python, site = venv(box, "v")
    add_torch(box, f".local/lib/{VERSION}/site-packages", True)
    assert transport(box, python, "-c", SHOW) == "tcp"
    assert transport(box, sys.executable, "-s", "-c", SHOW) == "tcp"
    add_torch(box, site, False)
    assert transport(box, python, "-E", "-c", SHOW,
                     PYTHONPATH=add_torch(box, "mine", True).parent) == "tcp"


def test_a_version_managers_shim_is_followed(box):
    python, site = venv(box, "manager/versions/3")
    add_torch(box, site, True)
    shim = box.script("manager/shims/python", f'touch ran; exec {python} "$@"')
    assert box.report("--require", "pytorch", PATH=f"{shim.parent}", PYENV_VERSION="3")[
        "outcome"] == "pass"
    assert transport(box, shim, "-c", SHOW) == "IBVERBS"


def test_a_stock_pytorch_runs_on_tcp_unless_the_check_is_required(box):
    python, site = venv(box, "v")
    add_torch(box, site, False)
    result = box.run("run", "--", python, "-c", SHOW)
    assert (result.stdout, len(result.stderr.splitlines())) == ("tcp\n", 1)
    assert "TCP" in result.stderr and "USE_GLOO_IBVERBS=1" in result.stderr
    result = box.run("run", "--require", "pytorch", "--", python, "-c", SHOW)
    assert (result.returncode, result.stdout) == (1, "") and "pytorch-no-ibverbs" in result.stderr


def test_a_missing_or_damaged_pytorch_is_named(box):
    python, site = venv(box, "v")
    active = {"PATH": f"{python.parent}:{box.env['PATH']}"}
    assert "pytorch-missing" in codes(box.report("--require", "pytorch", **active))
    library = add_torch(box, site, True) / "lib/libtorch_cpu.so"
    library.write_bytes(library.read_bytes()[:8192])
    report = box.report("--require", "pytorch", **active)
    assert report["outcome"] == "unknown" and "pytorch-unknown" in codes(report)


def test_the_documented_recipe_for_env_fails_closed(box):
    recipe = next(line for line in (SOURCE_DIR / "docs/jobs.md").read_text().splitlines()
                  if line.startswith("lines=$(ib-detect env"))
    python, site = venv(box, "v")
    add_torch(box, site, True)
    box.script(python.parent / "torchrun", "echo $GLOO_DEVICE_TRANSPORT ${GLOO_SOCKET_IFNAME-none}")
    assert box.check("sh", "-c", recipe, PATH=f"{python.parent}:{box.env['PATH']}",
                     GLOO_SOCKET_IFNAME="eth0") == "IBVERBS none\n"
    missing = box.call("/bin/sh", "-c", recipe, PATH=python.parent)
    box.devinfo("", "kill -KILL $PPID")
    killed = box.call("sh", "-c", recipe, PATH=f"{python.parent}:{box.env['PATH']}")
    assert (missing.stdout, killed.stdout) == ("", "")
    assert missing.returncode != 0 and killed.returncode != 0


@pytest.mark.parametrize("variable, value, status", [
    ("IBDETECT_DEVICE", "other,mlx5_0:1", 0), ("IBDETECT_DEVICE", "other", 1),
    ("IBDETECT_SUBNET", "192.0.2.0/24", 1), ("IBDETECT_SUBNET", "nowhere", 2),
    ("IBDETECT_MIN_MEMLOCK", "0.5 KiB\r", 0), ("IBDETECT_MIN_MEMLOCK", "much", 2)])
def test_each_option_is_a_variable_too(box, variable, value, status):
    result = box.run("run", "--", "true", **{variable: value})
    assert result.returncode == status and (status != 2 or variable in result.stderr)
