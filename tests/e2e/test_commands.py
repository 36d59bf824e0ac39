"""The command line as a user meets it."""

import contextlib
import os
import pty
import subprocess
import xml.etree.ElementTree as xml

import pytest

from sandbox import ONE_DEVICE, SYSTEM_LIBRARY, codes

pytestmark = pytest.mark.usefixtures("no_toolkits")

HOSTILE = "x'\"$(touch pwned)`touch pwned`;]=]${a}<&>%0A\x1b[2J\\"


def evaluated(box, variable, *arguments, shell="bash", **env):
    script = f'eval "$(ib-detect env "$@")"; printf %s "${{{variable}-unset}}"'
    return box.check(shell, "-c", script, "-", *arguments, **env)


def on_a_terminal(box, *arguments, **env):
    ours, theirs = pty.openpty()
    subprocess.run([box.program, *arguments], stdout=theirs, env=box.env | env)
    os.close(theirs)
    shown = b""
    with contextlib.suppress(OSError), open(ours, "rb", buffering=0) as terminal:
        while piece := terminal.read(4096):
            shown += piece
    return shown.decode()


def test_the_verdict_comes_first_on_one_screen(box):
    box.devinfo("".join(ONE_DEVICE.replace("mlx5_0", f"mlx5_{i}") for i in range(64)))
    lines = box.check(box.program).splitlines()
    assert lines[0].startswith("InfiniBand enabled: ")
    assert [line.split()[0] for line in lines[2:5]] == ["build", "device", "port"]
    assert " ".join(lines[7].split()) == (
        "mlx5_0:1 infiniband active 200 Gb/s 4096 0 fe80::c42:a103:17:5b6e <- selected")
    assert len(lines) <= 24


def test_a_laptop_gets_two_calm_lines(box):
    box.no_device()
    result = box.run()
    assert (result.returncode, result.stderr, len(result.stdout.splitlines())) == (1, "", 2)
    assert "TCP" in result.stdout and "error" not in result.stdout


def test_colour_only_on_a_terminal(box):
    box.devinfo()
    assert "\x1b[" in on_a_terminal(box)
    assert "\x1b[" not in on_a_terminal(box, NO_COLOR="1") + box.run().stdout


@pytest.mark.parametrize("output, then, status, code", [
    ("", "echo 'No IB devices found' >&2; exit 255", "fail", "no-device"),
    ("", "echo 'Failed to get IB devices list: Function not implemented' >&2; exit 255", "fail",
     "no-kernel-support"),
    ("", "echo 'Failed to open device' >&2; exit 1", "fail", "device-permission"),
    ("", "kill -SEGV $$", "unknown", "devinfo-failed"),
    ("", "echo 'error while loading shared libraries' >&2; exit 127", "unknown", "devinfo-failed"),
    ("Segmentation\n", "", "unknown", "devinfo-failed"),
    (ONE_DEVICE, "sleep 60", "unknown", "devinfo-timeout"),
    (ONE_DEVICE, "echo 'Failed to open device' >&2; exit 1", "pass", "device-permission"),
    (ONE_DEVICE, "kill -SEGV $$", "pass", "devinfo-failed"),
])
def test_each_way_that_the_tool_misbehaves(box, output, then, status, code):
    box.devinfo(output, then)
    arguments = ["--mode", "off", "--require", "device", "--timeout", 2 if "sleep" in then else 60]
    report = box.report(*arguments)
    assert report["checks"] == {"build": "skipped", "device": status, "port": "skipped"}
    assert code in codes(report)
    quiet = box.run("--quiet", *arguments)
    assert (quiet.returncode, quiet.stdout + quiet.stderr) == (
        {"pass": 0, "fail": 1, "unknown": 3}[status], "")


def test_a_tool_that_is_missing_or_cannot_start(box):
    report = box.report("--devinfo", "./absent")
    assert report["outcome"] == "unknown" and "devinfo-missing" in codes(report)
    report = box.report("--devinfo", box.write("plain"))
    assert report["checks"]["device"] == "unknown" and "Permission denied" in report["reason"]
    result = box.run("env", "--devinfo", "./plain", "--require", "build")
    assert result.returncode == 0 and "unknown" in result.stderr
    assert "IBDETECT_ENABLED='0'" in result.stdout


def test_quiet_still_needs_the_link_test(box):
    box.devinfo()
    prefix = box.verbs("p")
    assert box.run("-q", "--verbs-root", prefix).returncode == 0
    box.shared_library((prefix / "lib/libibverbs.so").resolve(), "int stub;")
    assert box.run("-q", "--verbs-root", prefix).returncode == 1


@pytest.mark.parametrize("arguments, env, enabled, source", [
    (["--mode", "ON"], {"IBDETECT_MODE": "off"}, True, "--mode"),
    ([], {"IBDETECT_MODE": "on", "USE_GLOO_IBVERBS": "0"}, True, "IBDETECT_MODE"),
    ([], {"IBDETECT_MODE": "auto", "USE_GLOO_IBVERBS": "1"}, False, "IBDETECT_MODE"),
    ([], {"USE_GLOO_IBVERBS": "Yes\r"}, True, "USE_GLOO_IBVERBS"),
    ([], {"USE_GLOO_IBVERBS": "FALSE"}, False, "USE_GLOO_IBVERBS"),
])
def test_the_reason_names_where_the_mode_came_from(box, arguments, env, enabled, source):
    box.no_device()
    report = box.report(*arguments, **env)
    assert report["enabled"] == enabled and f"from {source}" in report["reason"]


def test_mode_off_runs_nothing(box):
    box.devinfo(then="touch ran")
    report = box.report("--mode", "off", "--compiler", box.script("cc", "touch ran"))
    assert set(report["checks"].values()) == {"skipped"}
    assert not (box.root / "ran").exists()


@pytest.mark.parametrize("command", [["check"], ["env"], ["flags", "gloo"], ["snapshot"]])
def test_an_unmet_requirement_is_1_in_every_command(box, command):
    box.no_device()
    assert box.run(*command).returncode == (command == ["check"])
    assert box.run(*command, "--require", "build").returncode == 0
    assert box.run(*command, "--require", "build,port").returncode == 1
    assert box.run(*command, "--mode", "on", "--verbs-root", "nowhere").returncode == 1


@pytest.mark.parametrize("arguments, cause", [
    ("--mode maybe", "maybe"), ("--require buidl", "buidl"), ("--timeout 0", "--timeout"),
    ("--timeout 1e", "--timeout"), ("--min-ports 1.5", "--min-ports"), ("--min-rate -1", "rate"),
    ("--device a:x", "a:x"), ("--format yaml", "yaml"), ("flags tensorflow", "poptorch"),
    ("--nope", "--nope"), ("env --quiet", "--quiet"), ("--sysroot none", "none"),
    ("--replay none.json", "none.json"), ("--target none.json", "none.json"), ("chek", "chek"),
    ("--subnet 10.0.0.0/33", "10.0.0.0/33"), ("--min-memlock 1X", "1X"), ("run", "-- COMMAND"),
    ("run true", "-- COMMAND"), ("run --require build -- true", "no compiler"),
    ("run --replay m.json -- true", "--replay"), ("flags gloo --peers .", "--peers")])
def test_bad_usage_is_2_and_names_the_cause(box, arguments, cause):
    result = box.run(*arguments.split())
    assert (result.returncode, result.stdout) == (2, "false\n" if "env" in arguments else "")
    assert cause in result.stderr


def test_help_and_version(box):
    assert "Examples:" in box.check(box.program, "--help")
    assert "--redact" in box.check(box.program, "snapshot", "--help")
    assert box.check(box.program, "--version").startswith("ib-detect 0.")


def test_env_exports_the_choice_and_keeps_the_users(box):
    box.devinfo()
    assert evaluated(box, "IBDETECT_VERBS_LIBRARY") == str(SYSTEM_LIBRARY)
    assert evaluated(box, "TORCH_GLOO_IBV_NAME") == "mlx5_0"
    assert evaluated(box, "TORCH_GLOO_IBV_INDEX") == "0"
    assert evaluated(box, "TORCH_GLOO_IBV_NAME", TORCH_GLOO_IBV_NAME="mine") == "mine"
    assert evaluated(box, "TORCH_GLOO_IBV_INDEX", TORCH_GLOO_IBV_NAME="mine") == "unset"
    assert evaluated(box, "GLOO_DEVICE_TRANSPORT") == "unset"


def test_env_stops_the_job_on_a_bad_node(box):
    box.devinfo(ONE_DEVICE.replace("PORT_ACTIVE (4)", "PORT_DOWN (1)"))
    result = box.call("bash", "-ec", 'eval "$(ib-detect env --require port)"; echo started')
    assert (result.returncode, result.stdout) == (1, "")
    assert "port-down" in result.stderr


def test_env_says_when_pytorch_cannot_use_the_choice(box):
    box.devinfo(ONE_DEVICE.replace("port:\t1", "port:\t2"))
    result = box.run("env")
    assert "IBDETECT_SELECTED_PORT='2'" in result.stdout and "TORCH" not in result.stdout
    assert "port 1" in result.stderr


def test_our_output_is_not_our_input(box):
    box.devinfo()
    exports = box.check(box.program, "env", "--require", "port")
    box.no_device()
    assert box.call("sh", "-c", exports + "ib-detect").stdout == box.run().stdout


def test_flags_survive_spaces_as_the_docs_show(box):
    box.devinfo()
    prefix = box.verbs("a b")
    words = box.check("bash", "-c", 'mapfile -t flags < <(ib-detect flags gloo); '
                      'printf "<%s>" "${flags[@]}"', IBDETECT_VERBS_ROOT=prefix)
    assert words.startswith(f"<-DUSE_IBVERBS=ON><-DIBVERBS_INCLUDE_DIRS={prefix}/include>"
                            f"<-DIBVERBS_LIBRARIES={prefix}/lib/libibverbs.so>")


@pytest.mark.parametrize("arguments", ["", "--require build", "--require port", "--mode off",
                                       "--mode on", "--min-ports 2", "--require traffic"])
@pytest.mark.parametrize("machine", ["healthy", "none", "crashing"])
def test_ci_formats_agree_with_the_exit_status(box, machine, arguments):
    box.devinfo(*{"healthy": (ONE_DEVICE,), "none": ("",), "crashing": ("", "kill $$")}[machine])
    box.check(box.program, "snapshot", "-o", "m.json")
    junit, github = (box.run("--replay", "m.json", "--format", form, *arguments.split())
                     for form in ("junit", "github"))
    suite = xml.fromstring(junit.stdout)[0]
    counts = [len(suite.findall(f".//{tag}")) for tag in ("failure", "error", "testcase")]
    assert counts == [int(suite.get(name)) for name in ("failures", "errors", "tests")]
    assert junit.returncode == github.returncode == (1 if counts[0] else 3 if counts[1] else 0)
    assert ("::error" in github.stdout) == (github.returncode != 0)


def test_a_strangers_text_stays_text_everywhere(box):
    box.devinfo(ONE_DEVICE.replace("mlx5_0", HOSTILE))
    box.check(box.program, "snapshot", "-o", "m.json")
    shown = HOSTILE.replace("\x1b", "\\x1b")
    replay = ["--replay", "m.json"]
    for shell in ("bash", "sh"):
        assert evaluated(box, "IBDETECT_SELECTED_DEVICE", *replay, shell=shell) == HOSTILE
    assert box.report(*replay)["selected"]["device"] == HOSTILE
    assert shown in "".join(xml.fromstring(box.run(*replay, "--format", "junit").stdout).itertext())
    assert shown.replace("%", "%25") in box.run(*replay, "--format", "github").stdout
    text = box.run(*replay, "--verbose").stdout
    assert shown in text and "\x1b" not in text
    box.write("app/CMakeLists.txt", "cmake_minimum_required(VERSION 3.16)\nproject(p NONE)\n"
              'find_package(IBDetect REQUIRED)\nfile(WRITE reason "${IBDetect_REASON}")')
    box.check("cmake", "-S", "app", "-B", "out", f"-DIBDETECT_TARGET={box.root}/m.json")
    assert shown in (box.root / "app/reason").read_text()
    assert not list(box.root.rglob("pwned"))


@pytest.mark.parametrize("mistake", ["--timeout 30s", "--nope", "--target none.json", "--mode x"])
@pytest.mark.parametrize("question", ["", "--mode on", "--require port"])
def test_every_failure_of_env_fails_the_eval(box, question, mistake):
    result = box.call("sh", "-c", f'eval "$(ib-detect env {question} {mistake})" && echo on')
    assert (result.returncode, result.stdout) == (1, "")


def test_an_interrupted_env_fails_the_eval(box):
    box.devinfo("", "kill -TERM $PPID; sleep 60")
    result = box.call("sh", "-c", 'eval "$(ib-detect env)" && echo on')
    assert (result.returncode, result.stdout) == (1, "")


def test_plans_from_a_snapshot_ignore_the_live_environment(box):
    box.devinfo()
    box.check(box.program, "snapshot", "-o", "m.json", USE_CUDNN="1")
    for command in (["env"], ["flags", "pytorch"]):
        replay = [box.program, *command, "--replay", "m.json"]
        assert box.check(*replay) == box.check(box.program, *command, USE_CUDNN="1")
        assert box.check(*replay) == box.check(*replay, USE_ROCM="1", CONDA_PREFIX="/conda",
                                               TORCH_GLOO_IBV_NAME="other")


def test_the_cmake_program_rejects_a_key_that_it_does_not_know(box):
    result = box.call(box.prefix / "libexec/ib-detect/ib-detect-cmake", "verbs_rot=/opt")
    assert (result.returncode, result.stdout) == (2, "")
    assert "'verbs_rot'" in result.stderr


def test_env_replaces_its_own_earlier_choice_and_doubts_a_bad_one(box):
    box.devinfo(ONE_DEVICE.replace("mlx5_0", "old").replace("[  0]", "[  3]"))
    earlier = box.check(box.program, "env")
    box.devinfo()
    assert box.check("sh", "-c", earlier + 'eval "$(ib-detect env)"; '
                     "echo $TORCH_GLOO_IBV_NAME $TORCH_GLOO_IBV_INDEX") == "mlx5_0 0\n"
    assert "TORCH_GLOO_IBV_NAME is eth0" in box.run("env", TORCH_GLOO_IBV_NAME="eth0").stderr


def test_exports_are_escaped_on_a_terminal(box):
    box.devinfo(ONE_DEVICE.replace("mlx5_0", HOSTILE))
    shown = on_a_terminal(box, "env", "--mode", "off", "--with", "port")
    assert "\\x1b" in shown and "\x1b" not in shown
