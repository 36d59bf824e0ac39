"""Real toolkits, and the example that uses them."""

import re

import pytest

from sandbox import CUDA, EMPTY_LIBRARY, MACHINES, SOURCE_DIR, codes

needs_cuda = pytest.mark.usefixtures("cuda_toolkit")
H100, A100, AMD = (MACHINES / f"made-up-{name}.json" for name in ("ib-8gpu", "efa", "amd"))


def flags(box, project, *arguments, **env):
    """The switches by name, and the remarks."""
    result = box.run("flags", project, *arguments, **env)
    assert result.returncode == 0, result.stderr
    lines = result.stdout.splitlines()
    return dict(line.removeprefix("-D").split("=", 1) for line in lines), result.stderr


def with_capability(box, snapshot, old, new):
    text = snapshot.read_text()
    assert f", {old}, " in text
    return box.write(f"{new}.json", text.replace(f", {old}, ", f", {new}, "))


def build_example(box, **env):
    log = box.check("cmake", "-S", SOURCE_DIR / "examples/backends", "-B", "out", **env)
    box.check("cmake", "--build", "out")
    return log, box.check("out/backends")


@needs_cuda
def test_cuda_agrees_with_nvcc(box):
    cuda = box.report("--with", "cuda")["backends"]["cuda"]
    assert f"release {cuda['version']}," in box.check(CUDA / "bin/nvcc", "--version")
    supported = re.findall(r"\d+", box.check(CUDA / "bin/nvcc", "--list-gpu-arch"))
    assert cuda["architectures"] and set(cuda["architectures"]) <= set(supported)


@pytest.mark.thorough
def test_debians_hip_agrees_with_its_package(box):
    rocm = box.report("--with", "rocm", ROCM_PATH="/usr")["backends"]["rocm"]
    package = box.check("dpkg-query", "-W", "-f=${Version}", "libamdhip64-dev")
    assert rocm["found"] and rocm["version"].split(".")[:2] == package.split(".")[:2]


@needs_cuda
@pytest.mark.thorough
def test_the_example_compiles_a_kernel(box):
    box.devinfo()
    _, output = build_example(box, CUDAARCHS="80")
    assert "InfiniBand: 1" in output and "CUDA: 1" in output and "kernel: " in output
    assert b"sm_80" in (box.root / "out/backends").read_bytes()


def test_the_example_builds_with_no_backend(box):
    box.no_device()
    log, output = build_example(box, CUDA_HOME="/nowhere", ROCM_PATH="/nowhere")
    assert "InfiniBand disabled" in log
    assert output == "InfiniBand: 0\nCUDA: 0\nROCm: 0\nIPU: 0\n"


def test_hip_without_its_compiler_is_off(box):
    for name in ("hip_runtime.h", "hip_version.h"):
        box.write(f"rocm/include/hip/{name}")
    box.write("rocm/lib/libamdhip64.so", EMPTY_LIBRARY)
    for project, switch, off in [("gloo", "USE_ROCM", "OFF"), ("pytorch", "USE_ROCM", "0"),
                                 ("paddle", "WITH_ROCM", "OFF")]:
        switches, remarks = flags(box, project, CUDA_HOME="/nowhere", ROCM_PATH=box.root / "rocm")
        assert switches[switch] == off and "will not build without hipcc" in remarks


@needs_cuda
def test_targets_decide_the_architectures(box):
    h100, a100 = box.with_new_driver(H100), box.with_new_driver(A100)
    targets = ["--target", f"{h100},{a100}"]
    assert flags(box, "gloo", *targets)[0]["CMAKE_CUDA_ARCHITECTURES"] == "80;90"
    # Forced on, because this toolkit may lack the libraries that those projects need.
    assert flags(box, "pytorch", *targets, USE_CUDA=1)[0]["TORCH_CUDA_ARCH_LIST"] == "8.0;9.0"
    assert flags(box, "flexflow", *targets, FF_GPU_BACKEND="cuda")[0]["FF_CUDA_ARCH"] == "80,90"

    future = with_capability(box, h100, "9.0", "99.0")
    switches, _ = flags(box, "pytorch", "--target", f"{future},{a100}", USE_CUDA=1)
    assert re.fullmatch(r"8\.0;\d+\.\d\+PTX", switches["TORCH_CUDA_ARCH_LIST"])

    kepler = with_capability(box, h100, "9.0", "3.0")
    switches, remarks = flags(box, "gloo", "--target", f"{kepler},{a100}")
    assert switches["USE_CUDA"] == "OFF" and "3.0.json's GPU of architecture 30" in remarks


@needs_cuda
def test_the_macro_of_a_backend_follows_its_trial(box):
    for flag, value in [("-lineinfo", "1"), ("--no-such-flag", "0")]:
        box.check(box.program, "configure", "-o", "out", "--with", "cuda", CUDAFLAGS=flag)
        assert f"IBDETECT_HAVE_CUDA {value}" in (box.root / "out/ibdetect_config.h").read_text()


@needs_cuda
def test_a_snapshot_holds_the_trial(box):
    for flag, switch in [("-lineinfo", "ON"), ("--no-such-flag", "OFF")]:
        box.check(box.program, "snapshot", "--redact", "-o", "asked.json", CUDAFLAGS=flag)
        switches, remarks = flags(box, "gloo", "--replay", "asked.json")
        assert switches["USE_CUDA"] == switch and "without a trial" not in remarks


def test_a_backend_is_off_unless_every_target_has_its_driver(box):
    box.write("cuda/include/cuda.h", "#define CUDA_VERSION 12040\n")
    for name in ("cuda/include/cuda_runtime.h", "rocm/include/hip/hip_runtime.h",
                 "rocm/include/hip/hip_version.h"):
        box.write(name)
    for name in ("cuda/lib/libcudart.so", "rocm/lib/libamdhip64.so"):
        box.write(name, EMPTY_LIBRARY)
    box.script("cuda/bin/nvcc", """echo compute_90; for output; do :; done
case $output in *.o) echo 'void launch() {}' | c++ -x c++ -c - -o "$output"; esac""")
    box.write("cuda/lib/libcudart_static.a", EMPTY_LIBRARY)
    box.script("rocm/bin/hipcc", "")
    box.script("rocm/llvm/bin/clang++", """case "$*" in *-o*.o) for out; do :; done
        echo 'int main(void) { return 0; }' | cc -x c -c - -o "$out" ;; esac""")
    for package in ("hip", "hip-lang"):
        box.write(f"rocm/lib/cmake/{package}/{package}-config.cmake")
    box.env |= {"CUDA_HOME": str(box.root / "cuda"), "ROCM_PATH": str(box.root / "rocm")}
    for targets, expected in [(H100, ("ON", "OFF")), (AMD, ("OFF", "ON")),
                              (f"{H100},{AMD}", ("OFF", "OFF"))]:
        switches, _ = flags(box, "gloo", "--target", targets)
        assert (switches["USE_CUDA"], switches["USE_ROCM"]) == expected
    assert flags(box, "gloo", "--target", AMD)[0]["GLOO_ROCM_ARCH"] == "gfx90a"
    for backend, target in [("cuda", AMD), ("rocm", H100)]:
        assert "gpu-driver-missing" in codes(box.report("--with", backend, "--target", target))


def test_an_old_snapshot_is_not_blamed_for_what_it_was_never_asked(box):
    assert "curand" not in H100.read_text()
    assert flags(box, "gloo", "--replay", H100)[0]["USE_CUDA"] == "ON"
    _, remarks = flags(box, "paddle", "--replay", H100)
    assert "will not build without cublas, cudnn, which" in remarks
