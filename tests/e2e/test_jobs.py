"""`run`, `env` and the pytorch check, with real Pythons and stand-ins for PyTorch's files."""

import resource
import signal
import sys
from pathlib import Path

import pytest

from sandbox import MACHINES, ONE_DEVICE, SOURCE_DIR, codes

pytestmark = pytest.mark.usefixtures("no_toolkits")

IBVERBS = "_ZN4gloo9transport7ibverbs12CreateDeviceERKNS1_4attrE"
VERSION = f"python{sys.version_info.major}.{sys.version_info.minor}"
SHOW = "import os; print(os.environ.get('GLOO_DEVICE_TRANSPORT', 'tcp'))"
FAULTS = "Known faults of the ibverbs transport"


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
    """What a job that requires the pytorch check gets, or "stopped"."""
    result = box.run("run", "--require", "pytorch", "--", *command, **env)
    assert result.returncode == 0 or "the pytorch check failed" in result.stderr, result.stderr
    return result.stdout.strip() if result.returncode == 0 else "stopped"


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


def test_only_a_job_that_asks_gets_the_transport(box):
    python, site = venv(box, "v")
    add_torch(box, site, True)
    box.env |= {"GLOO_SOCKET_IFNAME": "eth0", "TORCH_GLOO_LAZY_INIT": "1"}
    job = [python, "-c", "import os; print(*(os.environ.get(name) for name in ("
           "'GLOO_DEVICE_TRANSPORT', 'GLOO_SOCKET_IFNAME', 'TORCH_GLOO_LAZY_INIT', "
           "'TORCH_GLOO_IBV_NAME')))"]
    plain = box.run("run", "--", *job)
    assert (plain.stdout, len(plain.stderr.splitlines())) == ("None eth0 1 mlx5_0\n", 1)
    for asked in (box.run("run", "--require", "pytorch", "--", *job),
                  box.run("run", "--", *job, GLOO_DEVICE_TRANSPORT="IBVERBS")):
        assert asked.stdout == "IBVERBS None None mlx5_0\n"
        _, faults = asked.stderr.splitlines()
        assert FAULTS in faults and "run --help" in faults
    assert FAULTS in box.check(box.program, "run", "--help")
    misspelt = box.run("run", "--", *job, GLOO_DEVICE_TRANSPORT="ibverbs")
    assert (misspelt.returncode, misspelt.stdout) == (1, "")
    assert "GLOO_DEVICE_TRANSPORT=IBVERBS" in misspelt.stderr


def executable(box, name, text):
    box.write(name, text).chmod(0o755)
    return box.root / name


def test_the_commands_python_beats_the_active_one(box):
    good, good_site = venv(box, "good")
    stock, stock_site = venv(box, "stock env")
    add_torch(box, good_site, True)
    add_torch(box, stock_site, False)
    active = {"PATH": f"{good.parent}:{box.env['PATH']}"}
    plain = executable(box, "plain", f"#!{good}\n{SHOW}")
    disguised = executable(box, "disguised",
                           f"#!/bin/sh\n'''exec' \"{stock}\" \"$0\" \"$@\"\n' '''\n{SHOW}")
    through_env = executable(box, "through-env", f"#!/usr/bin/env python3\n{SHOW}")
    assert transport(box, plain) == transport(box, through_env, **active) == "IBVERBS"
    assert transport(box, "printenv", "GLOO_DEVICE_TRANSPORT", **active) == "IBVERBS"
    for command in ([stock, "-c", SHOW], [disguised]):
        assert transport(box, *command, **active) == "stopped", command
        result = box.run("run", "--", *command, GLOO_DEVICE_TRANSPORT="IBVERBS", **active)
        assert (result.returncode, result.stdout) == (1, "") and "lacks" in result.stderr


def test_a_job_that_asks_by_its_variable_is_not_stopped_on_a_guess(box):
    """Each command leads from the active Python, which lacks the transport, to one that has it."""
    good, good_site = venv(box, "good")
    stock, stock_site = venv(box, "stock")
    add_torch(box, good_site, True)
    add_torch(box, stock_site, False)
    box.env |= {"PATH": f"{stock.parent}:{box.env['PATH']}", "PYTHONPATH": str(stock_site),
                "GLOO_DEVICE_TRANSPORT": "IBVERBS"}
    switch = f'python -V >/dev/null; exec {good} -E "$@"'
    wrapper = box.script("wrapper/python", switch)
    conda = executable(box, "conda", f"#!{stock}\nimport os, sys\n"
                       "os.execv(sys.argv[2], sys.argv[2:])")
    for command in ([box.script("job.sh", switch)], ["sh", "-c", switch, "-"], [wrapper],
                    ["env", f"PATH={good.parent}", "python", "-E"], [conda, "run", good, "-E"]):
        assert box.check(box.program, "run", "--", *command, "-c", SHOW) == "IBVERBS\n", command
    exports = box.run("env", "--require", "port")
    assert exports.returncode == 0 and "lacks that transport" in exports.stderr
    assert transport(box, wrapper, "-c", SHOW) == "stopped"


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
    assert transport(box, python, "-c", SHOW, **env) == ("IBVERBS" if ibverbs else "stopped")


def test_what_python_would_not_import_does_not_count(box):
    python, site = venv(box, "v")
    add_torch(box, f".local/lib/{VERSION}/site-packages", True)
    assert transport(box, python, "-c", SHOW) == "stopped"
    assert transport(box, sys.executable, "-s", "-c", SHOW) == "stopped"
    add_torch(box, site, False)
    assert transport(box, python, "-E", "-c", SHOW,
                     PYTHONPATH=add_torch(box, "mine", True).parent) == "stopped"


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
    assert "TCP" in result.stderr
    result = box.run("run", "--require", "pytorch", "--", python, "-c", SHOW)
    assert (result.returncode, result.stdout) == (1, "") and "pytorch-no-ibverbs" in result.stderr
    assert "USE_GLOO_IBVERBS=1" in result.stderr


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


@pytest.mark.parametrize("guard", [
    "env --require port", "env --require traffic", "env --require pytorch", "env --min-ports 1",
    "check --require port", "check --min-rate 1", "run -- true"])
def test_what_guards_a_job_judges_this_node(box, guard):
    box.check(box.program, "snapshot", "-o", "healthy.json")
    box.devinfo(ONE_DEVICE.replace("PORT_ACTIVE (4)", "PORT_DOWN (1)"))
    result = box.run(*guard.split(), IBDETECT_TARGET="healthy.json")
    assert result.returncode == 1 and "port-down" in result.stdout + result.stderr


def test_a_target_serves_only_builds(box):
    target = MACHINES / "made-up-ib-8gpu.json"
    box.no_device()
    exports = box.check(box.program, "env", IBDETECT_TARGET=target)
    assert "IBDETECT_ENABLED='1'" in exports and "mlx5" not in exports
    result = box.run("env", "--require", "port", "--target", target)
    assert (result.returncode, result.stdout) == (2, "false\n") and "--target" in result.stderr
    assert box.run("--require", "port", "--target", target).returncode == 0


@pytest.mark.parametrize("down", [[], [3], [0, 1, 2, 4, 5, 7]])
def test_every_lost_rail_is_named(box, down):
    dead = ONE_DEVICE.replace("PORT_ACTIVE (4)", "PORT_DOWN (1)")
    spare = dead.replace("mlx5_0", "spare").replace("\tfw_ver", "\tboard_id:\tOTHER\n\tfw_ver")
    box.devinfo(spare + "".join((dead if rail in down else ONE_DEVICE).replace("_0", f"_{rail}")
                                for rail in range(8)))
    names = ", ".join(f"mlx5_{rail}:1" for rail in down)
    expected = [f"ib-detect: the job's network has lost {names} (the link is down)"] if down else []
    for command in ("run -- true", "env --require port"):
        result = box.run(*command.split())
        assert (result.returncode, result.stderr.splitlines()[1:]) == (0, expected)


@pytest.mark.parametrize("machine, is_gloos", [
    ("efa", True), ("mana", True), ("limited-partition", True), ("small-mtu", True),
    ("all-rails-down", False), ("b200-no-network", False)])
def test_a_limit_of_gloos_is_called_one(box, machine, is_gloos):
    result = box.run("env", "--require", "port", "--replay", MACHINES / f"made-up-{machine}.json")
    assert result.returncode == 1 and ("NCCL may still work" in result.stderr) == is_gloos


@pytest.mark.parametrize("old, new", [
    ("4096 (5)", "512 (2)"), ("\tfw_ver", "\tvendor_id:\t0x1d0f\n\tfw_ver")], ids=["mtu", "efa"])
def test_run_says_that_the_limit_is_gloos(box, old, new):
    box.devinfo(ONE_DEVICE.replace(old, new))
    result = box.run("run", "--", "echo", "started")
    assert (result.returncode, result.stdout) == (1, "") and "limit of Gloo's" in result.stderr


@pytest.mark.parametrize("variable, value, status", [
    ("IBDETECT_DEVICE", "other,mlx5_0:1", 0), ("IBDETECT_DEVICE", "other", 1),
    ("IBDETECT_SUBNET", "192.0.2.0/24", 1), ("IBDETECT_SUBNET", "nowhere", 2),
    ("IBDETECT_MIN_MEMLOCK", "0.5 KiB\r", 0), ("IBDETECT_MIN_MEMLOCK", "much", 2)])
def test_each_option_is_a_variable_too(box, variable, value, status):
    result = box.run("run", "--", "true", **{variable: value})
    assert result.returncode == status and (status != 2 or variable in result.stderr)
