"""Bad files, tools and surroundings: the answer is right or `unknown`, and nothing is left behind.

Each machine here has a working libibverbs and a device unless its test says otherwise, so a `fail`
would be a false "no InfiniBand".
"""

import glob
import json
import os
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from sandbox import ONE_DEVICE, SANITIZED, SYSTEM_LIBRARY, TOOLS_PATH, codes

pytestmark = pytest.mark.usefixtures("no_toolkits")

MOST_KILOBYTES = 16_000_000 // 1024
RECORD_GRANDCHILD = 'sleep 900 &\necho $$ $! >"$0.draft"; mv "$0.draft" "$0.pids"'
HANG = f"{RECORD_GRANDCHILD}\nwait"


@pytest.fixture(autouse=True)
def machine_with_a_device(box):
    box.devinfo()
    box.env["IBDETECT_TIMEOUT"] = "300"  # a busy test machine is not what is being tested
    yield
    assert list((box.root / "tmp").iterdir()) == []


def await_true(condition, what):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting until {what}"
        time.sleep(0.01)


def is_running(pid):
    """A container may have no init to collect orphans, so a zombie counts as ended."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] not in "ZX"
    except (FileNotFoundError, ProcessLookupError):
        return False


def assert_ended(tool):
    child, grandchild = Path(f"{tool}.pids").read_text().split()
    await_true(lambda: not is_running(child) and not is_running(grandchild), f"{tool} has ended")


def run_after(box, setup, *arguments, launcher=(), **env):
    """Runs ib-detect from a shell that first runs `setup`."""
    return box.call(*launcher, "bash", "-ec", f'{setup}\nexec "$@"', "bash", box.program,
                    *arguments, **env)


def assert_no_false_alarm(result):
    assert result.returncode in (0, 3), result.stdout + result.stderr
    report = json.loads(result.stdout)
    assert {report["checks"]["build"], report["checks"]["device"]} <= {"pass", "unknown"}
    assert report["enabled"] == (result.returncode == 0)
    return report


def hanging_compiler(box):
    """It describes itself as the real one does, then hangs with a temporary file made."""
    return box.script("hanging-cc", f'case "$*" in *-###*) exec cc "$@";; esac\nmktemp\n{HANG}')


# ---- Something else where a file should be ----

def make_loop(path):
    path.with_name("loop").symlink_to(path.name)
    path.symlink_to("loop")


def make_huge(path):
    with path.open("wb") as file:
        file.truncate(64 << 30)


IMPOSTORS = {"fifo": os.mkfifo, "loop": make_loop, "huge": make_huge, "folder": Path.mkdir,
             "endless": lambda path: path.symlink_to("/dev/zero")}
each_impostor = pytest.mark.parametrize("impostor", IMPOSTORS)


def spoil(path, impostor):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    IMPOSTORS[impostor](path)


@each_impostor
def test_an_impostor_for_the_library_is_named_and_passed_over(box, impostor):
    root = box.verbs("bad")
    for file in list((root / "lib").iterdir()):
        file.unlink()
    spoil(root / "lib/libibverbs.so", impostor)

    alone = box.report("--verbs-root", root)
    assert alone["checks"]["build"] == "fail"
    assert "library-unusable" in codes(alone)
    assert str(root / "lib/libibverbs.so") in json.dumps(alone["findings"])

    beside = box.report(LIBRARY_PATH=root / "lib")
    assert beside["enabled"]
    assert SYSTEM_LIBRARY.samefile(beside["verbs"]["library"])


@each_impostor
def test_an_impostor_for_the_header_is_named_and_passed_over(box, impostor):
    root = box.verbs("bad")
    spoil(root / "include/infiniband/verbs.h", impostor)

    alone = box.report("--verbs-root", root)
    assert alone["checks"]["build"] == "fail"
    assert ("header-missing" if impostor == "loop" else "header-unusable") in codes(alone)

    beside = box.report(LIBRARY_PATH=root / "lib")
    assert beside["enabled"]
    assert beside["verbs"]["include_dir"] == "/usr/include"


def test_a_fifo_that_the_header_includes_is_a_timeout(box):
    root = box.verbs("bad")
    spoil(root / "include/infiniband/verbs_api.h", "fifo")
    report = box.report("--verbs-root", root, "--timeout", 1)
    assert report["checks"]["build"] == "unknown"


@each_impostor
def test_an_impostor_for_a_version_header_gives_no_version(box, impostor):
    box.write("cuda/include/cuda_runtime.h")
    box.shared_library(box.root / "cuda/lib/libcudart.so", "int runtime;")
    spoil(box.root / "cuda/include/cuda.h", impostor)
    report = box.report("--with", "cuda", CUDA_HOME=box.root / "cuda")
    assert report["enabled"]
    assert report["backends"]["cuda"]["found"] == (impostor == "huge")
    assert not report["backends"]["cuda"]["version"]


@each_impostor
def test_an_impostor_for_a_snapshot_is_bad_input(box, impostor):
    spoil(box.root / "node.json", impostor)
    result = box.run("--replay", "node.json")
    assert (result.returncode, result.stdout) == (2, "")
    assert "node.json: " in result.stderr


# ---- The surroundings ----

def test_thousands_of_path_entries(box):
    root = box.verbs("last")
    for number in range(0, 4000, 2):
        (box.root / f"d{number}").mkdir()
    # Relative entries keep each variable under the kernel's limit of 128 KiB.
    junk = ":".join(f"d{number}" for number in range(4000))
    tool = box.devinfo(name="tools/ibv_devinfo")
    report = box.report(PATH=f"{junk}:{tool.parent}:{TOOLS_PATH}", IBDETECT_DEVINFO="",
                        LIBRARY_PATH=f"{junk}:{root}/lib")
    assert report["enabled"]
    assert report["verbs"]["library"] == str(root / "lib/libibverbs.so")


@pytest.mark.parametrize("folder", ["gone", "/proc", "/dev/null"])
def test_an_unusable_tmpdir_is_not_needed(box, folder):
    assert box.report(TMPDIR=box.root / folder)["enabled"]


@pytest.fixture
def run_with_mounts(box):
    """Runs ib-detect in a mount namespace of its own, so that the mounts end with it."""
    launcher = ("unshare", "--map-root-user", "--mount")
    trial = box.call(*launcher, "mount", "-t", "tmpfs", "none", box.root / "tmp")
    if trial.returncode != 0:
        pytest.skip(f"no mount namespace here: {trial.stderr.strip()}")
    return lambda setup: run_after(box, setup, "--format", "json", launcher=launcher)


def read_only(*folders):
    return "\n".join(f"mount --rbind {folder} {folder}; mount -o remount,bind,ro {folder}"
                     for folder in folders)


def test_a_read_only_tmpdir_is_not_needed(run_with_mounts):
    assert assert_no_false_alarm(run_with_mounts(read_only('"$TMPDIR"')))["enabled"]


def test_no_writable_folder_at_all_is_unknown(run_with_mounts):
    report = assert_no_false_alarm(run_with_mounts(read_only('"$TMPDIR"', "/tmp", "/dev/shm")))
    assert (report["checks"]["build"], report["checks"]["device"]) == ("unknown", "pass")
    assert "Read-only file system" in json.dumps(report["findings"])


@pytest.mark.parametrize("room", [f"size={size}k" for size in (4, 8, 16, 24, 32, 40, 48, 64)] +
                         [f"nr_inodes={count}" for count in range(1, 14)])
def test_a_tmpdir_that_fills_up_at_any_step(run_with_mounts, room):
    assert_no_false_alarm(run_with_mounts(f'mount -t tmpfs -o {room} none "$TMPDIR"'))


@pytest.mark.parametrize("signal_setup", ["", "trap '' XFSZ"], ids=["signalled", "refused"])
@pytest.mark.parametrize("kilobytes", [0, 1, 2, 8, 16])
def test_a_limit_on_file_size(box, kilobytes, signal_setup):
    report = assert_no_false_alarm(
        run_after(box, f"{signal_setup}\nulimit -f {kilobytes}", "--format", "json"))
    assert report["checks"]["device"] == "pass"


@pytest.mark.skipif(SANITIZED, reason="the sanitizers need descriptors of their own")
@pytest.mark.parametrize("quiet", [False, True], ids=["report", "quiet"])
def test_few_file_descriptors(box, quiet):
    statuses = []
    for limit in (*range(4, 22), 64):
        result = run_after(box, f"ulimit -n {limit}", "--quiet" if quiet else "--format=json")
        if not quiet:
            assert_no_false_alarm(result)
        statuses.append(result.returncode)
    assert (statuses[0], set(statuses), statuses[-1]) == (3, {0, 3}, 0), statuses


@pytest.mark.skipif(SANITIZED, reason="the sanitizers reserve terabytes of address space")
@pytest.mark.parametrize("megabytes", [16, 24, 32, 40, 48, 56, 64])
def test_too_little_memory_for_the_compiler(box, megabytes):
    assert_no_false_alarm(run_after(box, f"ulimit -v {megabytes << 10}", "--format", "json"))


@pytest.mark.parametrize("redirection", ["<&-", "2>&-", "<&- 2>&-"])
def test_closed_input_or_error_changes_nothing(box, redirection):
    result = run_after(box, f"exec {redirection}", "--format", "json")
    assert assert_no_false_alarm(result)["enabled"]


def test_quiet_needs_no_standard_stream(box):
    assert run_after(box, "exec <&- >&- 2>&-", "--quiet").returncode == 0


@pytest.mark.parametrize("redirection", [">&-", "<&- >&-", ">/dev/full"])
@pytest.mark.parametrize("command", ["check", "env", "flags gloo", "snapshot"])
def test_output_that_is_lost_is_an_error_and_no_verdict(box, command, redirection):
    result = run_after(box, f"exec {redirection}", *command.split())
    assert result.returncode == 2
    assert "cannot write the output" in result.stderr


def test_a_locale_changes_neither_the_report_nor_what_tools_say(box, turkish):
    box.devinfo(ONE_DEVICE.replace("50.0 Gbps", "2.5 Gbps").replace("4X", "1X"))
    translated = box.script("cc", '[ "$LC_ALL" = C ] || { echo hata >&2; exit 1; }\nexec cc "$@"')
    arguments = ("--compiler", translated, "--min-rate", "2.5")
    report = box.report(*arguments, **turkish)
    assert report == box.report(*arguments)
    assert report["enabled"]
    assert report["devices"][0]["ports"][0]["rate_gbps"] == 2.5


@pytest.fixture
def turkish(box):
    """It has a decimal comma, and a capital I whose small letter is not i."""
    box.check("localedef", "-i", "tr_TR", "-f", "ISO-8859-9", box.root / "tr_TR")
    env = {"LOCPATH": box.root, "LC_ALL": "tr_TR", "LANGUAGE": "tr"}
    assert box.check("locale", "decimal_point", **env) == ",\n"
    return env


def test_sigchld_ignored_by_the_parent(box):
    result = box.call("env", "--ignore-signal=CHLD", box.program, "--format", "json")
    assert assert_no_false_alarm(result)["enabled"]


def test_fifty_runs_at_once_agree(box):
    expected = box.report()
    assert expected["enabled"]
    with ThreadPoolExecutor(50) as pool:
        reports = list(pool.map(lambda _: box.report(), range(50)))
    assert reports == [expected] * 50


# ---- Tools that misbehave ----

@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM], ids=lambda stop: stop.name)
@pytest.mark.parametrize("command", ["check", "snapshot -o node.json"])
def test_a_signal_leaves_no_child_and_no_file(box, command, stop):
    tools = [box.devinfo("", HANG), hanging_compiler(box)]
    with subprocess.Popen(["env", "--default-signal", box.program, *command.split(), "--compiler",
                           tools[1]], cwd=box.root, env=box.env, stdout=subprocess.PIPE) as process:
        try:
            await_true(lambda: all(Path(f"{tool}.pids").exists() for tool in tools), "both hang")
            # Path.glob() raises if the folder of a child that has ended goes while it looks.
            assert glob.glob(glob.escape(f"{box.root}/tmp") + "/*/tmp.*")
        finally:
            process.send_signal(stop)
        output, _ = process.communicate(timeout=120)
    assert (process.returncode, output) == (-stop, b"")
    assert not list(box.root.glob("node.json*"))
    for tool in tools:
        assert_ended(tool)


@pytest.mark.parametrize("first", ["", "trap '' TERM INT HUP", "exec >&- 2>&-"],
                         ids=["plain", "deaf", "silent"])
def test_a_hanging_devinfo_ends_with_its_grandchild(box, first):
    tool = box.devinfo(then=f"{first}\n{HANG}")
    report = box.report("--timeout", 2)
    assert (report["checks"]["device"], report["outcome"]) == ("unknown", "unknown")
    assert "devinfo-timeout" in codes(report)
    assert_ended(tool)


def test_a_hanging_compiler_ends_with_its_grandchild(box):
    compiler = hanging_compiler(box)
    report = box.report("--timeout", 2, "--compiler", compiler)
    assert (report["checks"]["build"], report["outcome"]) == ("unknown", "unknown")
    assert_ended(compiler)


def test_a_grandchild_that_holds_the_pipe_is_not_waited_for(box):
    tool = box.devinfo(then=RECORD_GRANDCHILD)
    assert box.report()["enabled"]
    assert_ended(tool)


def test_a_hanging_pkg_config_does_not_mean_no_library(box):
    tool = box.script("pkg-config", HANG)
    compiler = box.script("bare-cc", 'case "$*" in *-###*) exit;; esac\nexec cc "$@"')
    (box.root / "empty").mkdir()
    report = box.report("--timeout", 2, "--sysroot", "empty", "--compiler", compiler,
                        PKG_CONFIG=tool)
    assert report["checks"]["build"] == "unknown"
    assert_ended(tool)


SAVED = 'cat "$0.out"'
FLOODS = {
    "endless": ("yes", "unknown"),
    "endless errors": ("yes warning >&2", "unknown"),
    "endless line": ("cat /dev/zero", "unknown"),
    "endless devices": (f'yes "$({SAVED})"', "unknown"),
    "after the device": (f"{SAVED}; yes junk | head -c 50M", "pass"),
    "errors before the device": (f"seq 5000000 >&2; {SAVED}", "pass"),
    "devices": (f"seq -f 'hca_id: d%g' 300000; {SAVED}", "pass"),
    "ports": (f"{SAVED}; seq -f 'port: %g' 2 500000", "pass"),
    "gids": (f"{SAVED}; yes 'GID[1]:::1' | head -c 50M", "pass"),
    "before the device": (f"yes junk | head -c 50M; {SAVED}", "unknown"),
    "blank lines before the device": (f"yes '' | head -c 50M; {SAVED}", "unknown"),
}


@pytest.mark.parametrize("flood", FLOODS)
def test_a_flood_gives_no_false_alarm_in_bounded_memory(box, flood):
    body, expected = FLOODS[flood]
    box.script("ibv_devinfo", body)
    # `time` counts the largest child too, so the link test is left out.
    result = box.call("/usr/bin/time", "--quiet", "--format=%M", "--output=peak", box.program,
                      "--mode", "off", "--require", "device", "--format", "json")
    assert json.loads(result.stdout)["checks"]["device"] == expected
    assert SANITIZED or int((box.root / "peak").read_text()) < MOST_KILOBYTES
