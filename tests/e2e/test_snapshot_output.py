"""`snapshot -o` changes the content of what it is given, and nothing else.

Every command here runs in a mount namespace with a /dev of its own, so that a fault cannot damage
the machine's /dev/stdout.
"""

import json
import os
import stat
import struct

import pytest

from sandbox import MACHINES

pytestmark = pytest.mark.usefixtures("no_toolkits")

OWN_DEV = """mount -t tmpfs none /dev
touch /dev/null
ln -s /proc/self/fd /dev/fd
ln -s /proc/self/fd/1 /dev/stdout
ln -s /proc/self/fd/2 /dev/stderr
save() { $AS ib-detect snapshot --replay m.json -o "$@"; }
"""
# Without capabilities, root is held to the permission bits like any other user.
PLAIN_USER = "setpriv --bounding-set=-all --inh-caps=-all"
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")


@pytest.fixture
def shell(box):
    enter = ["unshare", "--mount"] + ([] if os.geteuid() == 0 else ["--map-root-user"])
    if box.call(*enter, "true").returncode != 0:
        pytest.skip("this user cannot make a mount namespace")

    def run(script, status=0, **env):
        result = box.call(*enter, "bash", "-ec", OWN_DEV + script, **env)
        assert result.returncode == status, result.stderr
        assert not list(box.root.rglob(".ib-detect-*"))
        return result
    return run


@pytest.fixture(autouse=True)
def snapshot(box):
    box.write("m.json", (MACHINES / "made-up-amd.json").read_text())
    return box.check(box.program, "snapshot", "--replay", "m.json")


@pytest.mark.parametrize("redirection", [">>", ">", "| cat >>"])
@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/stderr", "/dev/fd/3", "/proc/self/fd/3",
                                  "/proc/thread-self/fd/1", "/dev//./stdout", "link"])
def test_a_descriptor_is_written_where_it_stands(box, shell, snapshot, name, redirection):
    log = box.write("job.log", "earlier\n")
    shell(f"""ln -s /dev/stdout link
        {{ {{ echo one; save {name}; save {name}; echo two; }} 2>&1 3>&1; }} {redirection} job.log
        test -L /dev/stdout; test -L /dev/stderr; test -L link""")
    earlier = "" if redirection == ">" else "earlier\n"
    assert log.read_text() == f"{earlier}one\n{snapshot}{snapshot}two\n"


def test_another_process_keeps_its_log(box, shell, snapshot):
    log = box.write("job.log", "earlier\n")
    shell("exec 3>> job.log; save /proc/$$/fd/3; echo later >&3")
    assert log.read_text() == f"earlier\n{snapshot}later\n"


def test_a_bare_dev_gains_no_file(shell, snapshot):
    assert shell("rm /dev/*; save /dev/stdout; save /dev/fd/1; ls /dev").stdout == snapshot * 2


@pytest.mark.parametrize("script", ["save /dev/fd/9", "save /dev/fd/0 < input"])
def test_a_descriptor_that_is_not_open_for_writing_is_refused(box, shell, script):
    file = box.write("input", "mine")
    assert "Bad file descriptor" in shell(script, status=2).stderr
    assert file.read_text() == "mine"


def test_a_named_pipe_stays_one(shell, snapshot):
    assert shell("mkfifo pipe; cat pipe & save pipe; wait; test -p pipe").stdout == snapshot


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o200])
def test_a_file_is_swapped_whole_and_keeps_its_permissions(box, shell, mode):
    file = box.write("n" * 255, "old")
    with file.open() as reader:
        file.chmod(mode)
        shell(f"save {file.name}")
        assert reader.read() == "old"
    assert stat.S_IMODE(file.stat().st_mode) == mode and file.stat().st_size > 1000


def test_a_new_file_follows_the_umask(box, shell):
    shell("umask 027; save new/er/out")
    assert stat.S_IMODE((box.root / "new/er/out").stat().st_mode) == 0o640


def test_an_access_list_is_neither_lost_nor_gained(box, shell):
    unset = 0xffffffff
    entries = [(1, 6, unset), (2, 6, os.getuid()), (4, 0, unset), (16, 6, unset), (32, 0, unset)]
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHI", *entry) for entry in entries)
    listed, plain = box.write("a/listed"), box.write("b/plain")
    try:
        os.setxattr(listed, "system.posix_acl_access", acl)
        os.setxattr(plain.parent, "system.posix_acl_default", acl)
    except OSError:
        pytest.skip("this file system has no access lists")
    shell("save a/listed; save b/plain")
    assert os.getxattr(listed, "system.posix_acl_access") == acl
    assert "system.posix_acl_access" not in os.listxattr(plain)


@needs_root
@pytest.mark.parametrize("user", ["", PLAIN_USER])
def test_a_file_keeps_its_owner(box, shell, snapshot, user):
    file = box.write("out", "old")
    file.chmod(0o666)
    os.chown(file, 1234, 5678)
    shell("save out", AS=user)
    assert (file.stat().st_uid, file.stat().st_gid, file.read_text()) == (1234, 5678, snapshot)


@pytest.mark.parametrize("old", ["short", "long" * 100000], ids=["short", "long"])
@pytest.mark.parametrize("script", [
    "ln folder/out other; save other",
    "chmod 555 folder; save folder/out; chmod 755 folder",
    "touch other; mount --bind folder/out other; save other",
], ids=["hard link", "closed folder", "mount point"])
def test_a_file_that_cannot_be_swapped_is_rewritten(box, shell, snapshot, script, old):
    file = box.write("folder/out", old)
    shell(script, AS=PLAIN_USER)
    assert file.read_text() == snapshot


@pytest.mark.parametrize("user", ["", PLAIN_USER])
def test_a_read_only_file_is_refused(box, shell, user):
    file = box.write("out", "old")
    file.chmod(0o444)
    assert "out: Permission denied" in shell("save out", status=2, AS=user).stderr
    assert file.read_text() == "old"


@pytest.mark.parametrize("prepare", ["", "ln disk/out disk/other"])
def test_a_full_disk_leaves_the_old_content(shell, prepare):
    result = shell(f"""mkdir disk; mount -t tmpfs -o size=4k none disk; echo old > disk/out
        {prepare}
        save disk/out || cat disk/out; rm -f disk/other; ls -A disk""")
    assert result.stdout == "old\nout\n" and "No space left" in result.stderr


def test_links_stay_links(box, shell):
    shell("""mkdir a; ln -s ../second a/first; ln -s target second
        save a/first; save a/first; test -L a/first; test -L second""")
    assert json.loads((box.root / "target").read_text())["format"] == "ib-detect-snapshot"


@pytest.mark.parametrize("script, cause", [
    ("ln -s out out; save out", "Too many levels"),
    ("ln -s gone/file out; save out", "No such file"),
    ("mkdir out; save out", "Is a directory"),
    ("save out/", "Is a directory"),
    ("save m.json/out", "Not a directory"),
    ("mkdir -m 555 closed; save closed/new/out", "Permission denied"),
])
def test_a_bad_name_gets_its_cause(shell, script, cause):
    assert cause in shell(script, status=2, AS=PLAIN_USER).stderr
