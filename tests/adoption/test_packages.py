"""What scripts/release makes, used from outside the checkout.

The script itself installs each package and runs packaging/consumer/try with it. The conda package
needs a compile of its own, so it is left to `scripts/release conda`.
"""

import json
import os
import platform
import re
import shutil
import subprocess
import zipfile

import pytest

from adopter import PROBE_SOURCE, VERSION, WITH_VERBS, loaded_verbs
from downloads import run
from sandbox import MACHINES, SOURCE_DIR, SYSTEM_LIBRARY, TOOLS_PATH, unavailable


@pytest.fixture(scope="module")
def checkout(build_dir, downloads):
    """A copy of the working tree, so that the real dist/ gets no unoptimized package."""
    if not shutil.which("micromamba"):
        unavailable("micromamba is missing, and the release's tools come from conda-forge")
    folder = build_dir / "release"
    folder.mkdir(exist_ok=True)
    for entry in folder.iterdir():
        if entry.is_dir() and entry.name != "build-release":
            shutil.rmtree(entry)
    for name in ("cmake", "include", "packaging", "python", "scripts", "src"):
        shutil.copytree(SOURCE_DIR / name, folder / name)
    for name in ("CHANGELOG.md", "CMakeLists.txt", "README.md", "pyproject.toml"):
        shutil.copy(SOURCE_DIR / name, folder)
    (folder / "private-notes.txt").touch()
    run(folder / "scripts/release", "wheel", "sdist", "deb", "tarball", CMAKE_BUILD_TYPE="None",
        DEBEMAIL="test@example.org", CONDA_PKGS_DIRS=str(downloads.root / "conda-packages"))
    return folder


@pytest.fixture
def tools(checkout):
    return checkout / "build-release/tools"


def package(checkout, pattern):
    (file,) = (checkout / "dist").glob(pattern)
    return file


@pytest.fixture
def deb(box, checkout):
    box.check("dpkg-deb", "--extract", package(checkout, "*.deb"), "from deb")
    return box.root / "from deb/usr"


@pytest.fixture
def tarball(box, checkout):
    folder = box.root / "from tarball"
    folder.mkdir()
    box.check("tar", "-xf", package(checkout, "*-linux-*.tar.gz"), "-C", folder,
              "--strip-components=1")
    return folder


def pip_install(box, tools, venv, *arguments):
    box.check(tools / "bin/python", "-m", "pip", "--python", venv / "python", "install",
              "--no-index", *arguments)


@pytest.fixture
def venv(box, tools, checkout):
    """The bin folder of an environment with the wheel. No ib-detect is on PATH."""
    box.env["PATH"] = TOOLS_PATH
    box.check(tools / "bin/python", "-m", "venv", "--without-pip", "--system-site-packages",
              "from wheel")
    folder = box.root / "from wheel/bin"
    pip_install(box, tools, folder, package(checkout, "*.whl"))
    return folder


@pytest.fixture
def wheel(venv):
    return venv.parent


def test_an_unknown_kind_is_refused_before_any_work():
    result = subprocess.run([SOURCE_DIR / "scripts/release", "wheel", "rpm"], capture_output=True)
    assert result.returncode == 2 and b"'rpm' is not one of" in result.stderr


@pytest.mark.parametrize("kind", ["deb", "tarball", "wheel"])
def test_cmake_finds_the_package_beside_path_and_links_its_library(request, adopter, box, kind):
    root = request.getfixturevalue(kind)
    box.write("the project/probe.cpp", PROBE_SOURCE)
    adopter.write("installed", language="CXX", then="""
        message(STATUS "from ${IBDetect_DIR}")
        add_executable(probe probe.cpp)
        target_link_libraries(probe PRIVATE IBDetect::probe)""")
    assert f"from {root}" in adopter.configure(PATH=f"{root}/bin:{TOOLS_PATH}")
    assert adopter.output() == WITH_VERBS
    assert box.check(adopter.build_dir / "probe") == "enabled\n"


@pytest.mark.parametrize("kind", ["deb", "tarball", "wheel"])
def test_the_traffic_program_loads_the_users_libibverbs(request, box, kind):
    root = request.getfixturevalue(kind)
    assert not list(root.rglob("*ibverbs*"))
    assert loaded_verbs(box, root / "bin/ib-detect-traffic") == SYSTEM_LIBRARY.resolve()


def test_the_wheel_runs_on_glibc_2_28_with_no_libstdcxx(box, checkout, tools, venv):
    name = package(checkout, "*.whl").name
    assert name.startswith(f"ib_detect-{VERSION}")
    assert name.endswith(f"-py3-none-manylinux_2_28_{platform.machine()}.whl")
    (loader,) = tools.glob("*/sysroot/lib64/ld-2.28.so")
    old = [loader, "--inhibit-cache", "--library-path", loader.parent]
    loaded = re.findall(r"=> (\S+)", box.check(*old, "--list", venv / "ib-detect"))
    assert {os.path.dirname(library) for library in loaded} == {str(loader.parent)}
    box.devinfo()
    assert "InfiniBand enabled" in box.check(*old, venv / "ib-detect")


def test_the_sdist_takes_no_stray_file(box, checkout):
    names = box.check("tar", "-tf", package(checkout, "ib_detect-*.tar.gz"))
    assert "/CMakeLists.txt" in names and "private-notes" not in names


def test_no_licence_is_claimed(box, checkout):
    with zipfile.ZipFile(package(checkout, "*.whl")) as archive:
        (name,) = (name for name in archive.namelist() if name.endswith("/METADATA"))
        fields = archive.read(name).decode().partition("\n\n")[0]
    fields += box.check("dpkg-deb", "--field", package(checkout, "*.deb"))
    assert "Name: ib-detect" in fields and not re.search("licen[cs]e", fields, re.I)


def test_deb_does_not_install_what_it_detects(box, checkout):
    depends = box.check("dpkg-deb", "--field", package(checkout, "*.deb"), "Depends")
    assert depends == "libc6 (>= 2.28)\n"


def test_tarballs_programs_are_static(box, tarball):
    for program in ("bin/ib-detect", "libexec/ib-detect/ib-detect-cmake"):
        headers = box.check("readelf", "--program-headers", tarball / program)
        assert "LOAD" in headers and "INTERP" not in headers and "DYNAMIC" not in headers


def test_static_program_runs_in_an_empty_root(box, tarball):
    enter = [] if os.geteuid() == 0 else ["unshare", "--map-root-user"]
    if enter and box.call(*enter, "true").returncode != 0:
        pytest.skip("chroot needs root or a user namespace")
    root = box.root / "empty"
    root.mkdir()
    shutil.copy(tarball / "bin/ib-detect", root)
    inside = [*enter, shutil.which("chroot", path="/usr/sbin:/usr/bin"), root, "/ib-detect"]

    result = box.call(*inside, "--format", "json")
    assert result.returncode == 1 and '"library-missing"' in result.stdout, result.stderr
    for name in ("a.json", "b.json"):
        box.check(*inside, "snapshot", "-o", name)
    box.check(*inside, "compare", "a.json", "b.json")


def test_the_wheel_gives_the_command_and_the_module(box, venv):
    def evaluate(expression):
        return box.call(venv / "python", "-c",
                        f"import ibdetect, json; print(json.dumps(ibdetect.{expression}))")

    for machine in ("made-up-ib-8gpu.json", "made-up-efa.json"):
        replay = ["--replay", str(MACHINES / machine)]
        assert json.loads(evaluate(f"detect(*{replay})").stdout) == box.report(*replay)
    box.devinfo()
    switches = json.loads(evaluate("flags('gloo')").stdout)
    assert "-DUSE_IBVERBS=ON" in switches
    assert switches == box.check(venv / "ib-detect", "flags", "gloo").splitlines()
    for expression, cause in [("detect('--mode', 'maybe')", "'maybe' is not a mode"),
                              ("flags('gloo', '--mode=on', '--verbs-root=/nowhere')", "/nowhere")]:
        assert cause in evaluate(expression).stderr.partition("ibdetect.Error: ")[2]

    box.no_device()
    example = (SOURCE_DIR / "docs/python.md").read_text().split("```python3")[1].split("```")[0]
    assert "Fix:" in box.check(venv / "python", "-c", example)


def test_a_scikit_build_project_finds_the_wheel_with_no_active_environment(box, tools, venv):
    box.write("user/pyproject.toml", """
        [build-system]
        requires = ["scikit-build-core", "ib-detect"]
        build-backend = "scikit_build_core.build"
        [project]
        name = "user"
        version = "1"
        """)
    box.write("user/app.c", "int main(void) { return 40 + IBDETECT_HAVE_IBVERBS; }\n")
    box.write("user/CMakeLists.txt", """
        cmake_minimum_required(VERSION 3.16)
        project(user C)
        find_package(IBDetect REQUIRED)
        add_executable(app app.c)
        ibdetect_target_link(app PRIVATE)
        install(TARGETS app DESTINATION "${SKBUILD_SCRIPTS_DIR}")""")
    box.devinfo()
    pip_install(box, tools, venv, "--no-build-isolation", "./user")
    assert box.call(venv / "app").returncode == 41
