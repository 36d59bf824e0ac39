"""Recording, replaying, targeting and comparing machines."""

import json
import re
import shutil
import socket
import subprocess

import pytest

from sandbox import (EMPTY_LIBRARY, MACHINES, MULTIARCH, ONE_DEVICE, SANITIZED, SYSTEM_LIBRARY,
                     codes)

pytestmark = pytest.mark.usefixtures("no_toolkits")

EVERYTHING = ["--with", "gloo,cuda,rocm,ipu,gpudirect"]


def record(box, name, output=ONE_DEVICE, *arguments):
    box.devinfo(output)
    box.check(box.program, "snapshot", "-o", name, *arguments)
    box.no_device()
    return box.root / name


def test_replay_is_the_live_report(box):
    del box.env["CUDA_HOME"]
    box.devinfo()
    settings = ["--verbs-root", box.verbs("p"), "--mode", "on"]
    live = {form: box.run(*settings, *EVERYTHING, "-v", "--format", form).stdout
            for form in ("text", "json")}
    box.check(box.program, "snapshot", "-o", "m.json", *settings)
    shutil.rmtree(box.root / "p")
    for form, expected in live.items():
        assert box.run("--replay", "m.json", *EVERYTHING, "-v", "--format", form,
                       IBDETECT_MODE="off").stdout == expected


@pytest.mark.skipif(SANITIZED, reason="the leak checker cannot run under strace")
def test_replay_opens_and_runs_nothing(box):
    record(box, "m.json")
    box.check("strace", "-f", "-o", "trace", "-e", "trace=%file,%process", box.program,
              "--replay", "m.json", *EVERYTHING)
    afterwards = (box.root / "trace").read_text().split('AT_FDCWD, "m.json"')[1]
    assert "/" not in afterwards and "clone" not in afterwards


def test_a_snapshot_is_stable_and_keeps_secrets(box):
    box.devinfo()
    first = box.check(box.program, "snapshot", TOKEN="hunter2")
    assert first == box.check(box.program, "snapshot") and "hunter2" not in first
    assert "5b6e" in first and "5b6e" not in box.check(box.program, "snapshot", "--redact")


def test_output_is_replaced_whole_or_not_at_all(box):
    box.check(box.program, "snapshot", "-o", "new/%h.json")
    file = box.root / "new" / f"{socket.gethostname()}.json"
    before = file.read_text()
    result = box.call("sh", "-c", f'trap "" XFSZ; ulimit -f 1; ib-detect snapshot -o "{file}"')
    assert result.returncode == 2 and str(file) in result.stderr
    assert file.read_text() == before and list(file.parent.iterdir()) == [file]


def test_an_edited_snapshot_reads_the_same(box):
    file = record(box, "m.json")
    expected = box.report("--replay", file)
    reordered = json.loads(file.read_text(), object_pairs_hook=lambda pairs: dict(pairs[::-1]))
    reordered["note"] = {"by": ["me", 1]}
    file.write_text("\ufeff" + json.dumps(reordered, indent="\t").replace("\n", "\r\n"))
    assert box.report("--replay", file) == expected


@pytest.mark.parametrize("change, cause", [
    (lambda text: text[:len(text) // 2], "truncated"),
    (lambda text: "", "empty"),
    (lambda text: "hca_id: mlx5_0", "not valid JSON"),
    (lambda text: '{"schema": 1, "enabled": true}', "not an ib-detect snapshot"),
    (lambda text: "[1]", "not an ib-detect snapshot"),
    (lambda text: text.replace('"format_version": 1', '"format_version": 2'), "too new"),
    (lambda text: '{"a":' * 100000, "too deeply"),
    (lambda text: text + " " * (32 << 20), "32 MiB"),
    (lambda text: text.replace('"ending": "exited"', '"ending": 7'), "damaged"),
    (lambda text: text.replace('"mode": "auto"', '"mode": "x"'), "not a mode"),
])
def test_a_bad_file_is_named_and_hides_no_other(box, change, cause):
    box.write("nodes/bad.json", change(record(box, "nodes/good.json").read_text()))
    for arguments in (["--replay"], ["--target"], ["compare", "nodes/good.json"]):
        result = box.run(*arguments, "nodes/bad.json")
        if arguments[0] != "--replay" and cause == "not a mode":
            continue
        assert result.returncode == 2
        assert "bad.json" in result.stderr and cause in result.stderr
        assert ("good" in result.stdout) == (arguments[0] == "compare")


def test_a_target_gives_devices_and_this_machine_libraries(box):
    box.devinfo(name=box.verbs("theirs") / "bin/ibv_devinfo")
    box.check(box.program, "snapshot", "-o", "node.json", "--verbs-root", "theirs")
    box.devinfo("", "touch ran")
    report = box.report(IBDETECT_TARGET="node.json")
    assert report["enabled"] and report["selected"]["device"] == "mlx5_0"
    assert report["verbs"]["library"] == str(SYSTEM_LIBRARY)
    assert not (box.root / "ran").exists()
    assert not box.report("--target", "node.json", "--verbs-root", "nowhere")["enabled"]


def test_several_targets_enable_only_what_all_can_run(box):
    good, efa = MACHINES / "made-up-ib-8gpu.json", MACHINES / "made-up-efa.json"
    assert box.report("--target", good, "--target", MACHINES / "made-up-roce-pod.json")["enabled"]
    report = box.report("--target", f"{good},{efa}")
    assert not report["enabled"] and "made-up-efa.json" in report["reason"]


def test_a_bad_target_does_not_wait_for_a_stuck_compiler(box):
    stuck = box.script("stuck-cc", f"sleep 15; touch {box.root}/waited")
    result = box.run("--target", "none.json", "--compiler", stuck)
    assert result.returncode == 2 and "none.json: No such file" in result.stderr
    assert not (box.root / "waited").exists()


def test_architectures_cover_every_targets_gpus(box):
    box.write("cuda/include/cuda.h", "#define CUDA_VERSION 13000\n")
    box.write("cuda/include/cuda_runtime.h")
    box.write("cuda/lib/libcudart.so", EMPTY_LIBRARY)
    report = box.report("--with", "cuda", "--target", MACHINES / "made-up-ib-8gpu.json",
                        "--target", MACHINES / "made-up-efa.json",
                        "--target", MACHINES / "made-up-amd.json", CUDA_HOME=box.root / "cuda")
    assert report["backends"]["cuda"]["architectures"] == ["80", "90"]
    assert {"gpu-driver-old", "gpu-driver-missing"} <= set(codes(report))


def with_library(box, name):
    """A target that is like this machine, but for its release of libibverbs."""
    file = record(box, "node.json")
    file.write_text(file.read_text().replace(SYSTEM_LIBRARY.resolve().name, name))
    return file


@pytest.mark.parametrize("node, flags, symbol", [
    (5, "-O0", ""), (5, "-O2", ""), (8, "-O0", ""),
    (11, "-O2", "ibv_reg_dmabuf_mr"), (12, "-O2", "ibv_reg_dmabuf_mr")])
def test_an_older_target_is_off_exactly_where_the_program_needs_a_newer_symbol(box, node, flags,
                                                                               symbol):
    box.write("app.c", "#include <infiniband/verbs.h>\n"
              "int main(void) { return !ibv_reg_mr(0, 0, 1, IBV_ACCESS_LOCAL_WRITE); }\n"
              f"void *used = {symbol or 0};\n")
    box.check("cc", flags, "app.c", "-libverbs", "-o", "app")
    needed = re.findall(rb"IBVERBS_1\.(\d+)", (box.root / "app").read_bytes())
    question = ["--target", with_library(box, f"libibverbs.so.1.{node}.22.4"),
                "--compiler", f"cc {flags}", *(["--verbs-symbols", symbol] if symbol else [])]
    report = box.report(*question)
    assert report["enabled"] == (max(map(int, needed)) <= node)
    assert "target-library-old" in codes(report)
    assert box.report(*question, "--mode", "on")["enabled"]


def test_an_installation_that_the_target_shares_serves_there(box):
    root = box.verbs("shared")
    box.devinfo(name=root / "bin/ibv_devinfo")
    box.check(box.program, "snapshot", "-o", "node.json", "--verbs-root", root)
    snapshot = json.loads((box.root / "node.json").read_text())
    snapshot["host"]["real_path"][f"{SYSTEM_LIBRARY}.1"] = "/usr/lib/libibverbs.so.1.5.22.4"
    box.write("node.json", json.dumps(snapshot))
    assert not box.report("--target", "node.json")["enabled"]
    assert box.report("--target", "node.json", "--verbs-root", root)["enabled"]


def test_a_target_without_the_library_is_off(box):
    file = record(box, "node.json")
    assert not [code for code in codes(box.report("--target", file)) if "target" in code]
    box.devinfo()
    box.check(box.program, "snapshot", "-o", file, "--verbs-root", "nowhere")
    snapshot = json.loads(file.read_text())
    for prefix in ("/usr/local", "/usr", ""):
        for lib in ("lib", "lib64", f"lib/{MULTIARCH}"):
            snapshot["host"]["kind"][f"{prefix}/{lib}/libibverbs.so.1"] = None
    file.write_text(json.dumps(snapshot))
    report = box.report("--target", file)
    assert "target-library-missing" in codes(report) and not report["enabled"]
    assert "-DUSE_IBVERBS=ON" in box.check(box.program, "flags", "gloo", "--target", file,
                                           USE_GLOO_IBVERBS="1")
    snapshot["host"].setdefault("search", {})["libibverbs.so.1 /etc/ld.so.cache"] = (
        "libibverbs.so.1")
    file.write_text(json.dumps(snapshot))
    assert box.report("--target", file)["enabled"]


def test_compare_names_the_odd_ones_and_how_they_differ(box):
    for number in range(3):
        record(box, f"nodes/n{number}.json", ONE_DEVICE.replace("5b6e", f"000{number + 1}"))
    assert box.check(box.program, "compare", "nodes").startswith("3 machines, all alike")
    assert box.run("compare", "nodes", "--min-ports", "2").returncode == 1
    record(box, "nodes/slow.json", ONE_DEVICE.replace("4X (2)", "1X (1)"))
    record(box, "nodes/stale.JSON", ONE_DEVICE.replace("28.39", "28.1").replace("4096", "2048"))
    result = box.run("compare", "nodes", "--format", "json", "--min-rate", "200")
    comparison = json.loads(result.stdout)
    assert result.returncode == 1
    assert [(group["machines"], [difference["field"] for difference in group["differences"]])
            for group in comparison["groups"]] == [
        (["n0", "n1", "n2"], []), (["slow"], ["port check", "rate"]),
        (["stale"], ["MTU", "firmware"])]
    assert [node["name"] for node in comparison["falling_short"]] == ["slow"]
    assert "50 Gb/s (usual: 200 Gb/s)" in box.run("compare", "nodes").stdout


@pytest.mark.thorough
def test_collection_by_mpirun_with_a_host_name_for_each_rank(box):
    if box.call("unshare", "-ru", "true").returncode != 0:
        pytest.skip("this user cannot make a UTS namespace")
    box.devinfo()
    as_node = box.script("as-node", """exec unshare -ru sh -c \\
        'hostname "node$OMPI_COMM_WORLD_RANK" && exec "$@"' - "$@" """)
    box.check("mpirun", "--allow-run-as-root", "--oversubscribe", "--host", "localhost:3",
              "--mca", "plm", "isolated", "--mca", "oob_tcp_if_include", "lo", "-n", "3",
              as_node, "ib-detect", "snapshot", "-o", "nodes/%h.json")
    assert "3 machines: node0, node1, node2" in box.check(box.program, "compare", "nodes")


def test_a_target_of_another_architecture_is_off(box):
    snapshot = json.loads((MACHINES / "made-up-amd.json").read_text())
    snapshot["host"]["system"]["arch"] = "ppc64le"
    report = box.report("--target", box.write("power.json", json.dumps(snapshot)))
    assert "target-architecture" in codes(report) and not report["enabled"]


def test_compare_calls_an_unknown_machine_undecided(box):
    box.devinfo("", "kill -SEGV $$")
    box.check(box.program, "snapshot", "-o", "m.json")
    assert "undecided" in box.run("compare", "m.json").stdout


def test_compare_calls_a_machine_with_a_failed_gloo_disabled(box):
    box.devinfo()
    box.write("gloo/include/gloo/config.h", "#define GLOO_HAVE_TRANSPORT_IBVERBS 0\n")
    box.write("gloo/lib/libgloo.a", EMPTY_LIBRARY)
    box.check(box.program, "snapshot", "-o", "m.json", CMAKE_PREFIX_PATH=box.root / "gloo")
    output = box.run("compare", "m.json", "--require", "gloo").stdout
    assert "disabled" in output and "undecided" not in output


def test_a_signal_ends_the_wait_for_a_piped_snapshot(box):
    with subprocess.Popen(["timeout", "-k", "60", "1", box.program, "--replay", "/dev/stdin"],
                          stdin=subprocess.PIPE) as waiting:
        assert waiting.wait() == 124
