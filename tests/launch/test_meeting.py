"""Ranks that are started by hand: healthy launches, and every fault of a launch.

Only the rank whose deadline is under test gets a short one, and it starts last where it can, so
that a slow machine changes no result.
"""

import os
import pty
import re
import signal

import pytest

from job import SHORT, finish, wait_until
from sandbox import SANITIZED, codes

# Holds the traffic program at its last step until the file `go` appears.
HOLD = '[ $step != send ] || { : >held; while [ ! -e go ] && kill -0 $PPID; do sleep 0.05; done; }'


def statuses(endings):
    return [ending.status for ending in endings]


def test_every_rank_starts_and_nothing_is_left(job):
    assert statuses(job.launch(3, job.run)) == [0, 0, 0]
    assert job.nodes_that_ran() == ["node0", "node1", "node2"]
    assert job.left_behind() == []


@pytest.mark.parametrize("unset", ["", "unset RANK WORLD_SIZE"], ids=["PyTorchJob", "Trainer"])
def test_each_of_kubeflows_pods_is_one_rank(job, unset):
    endings = finish(*(job.start(pod, 16, "", job.run, unset, PET_NNODES=2, PET_NODE_RANK=pod,
                                 PET_NPROC_PER_NODE=8) for pod in range(2)))
    assert statuses(endings) == [0, 0]
    assert job.nodes_that_ran() == ["node0", "node1"]


def test_a_launch_of_one_rank_tests_its_node_against_itself(job):
    (ending,) = job.launch(1, job.check[:-2])
    assert ending.status == 0
    assert "RDMA writes crossed within one node, in 4 rounds" in " ".join(ending.stdout.split())
    job.launch(1, DEAD="node0:mlx5_0")[0].assert_stopped("fabric-failed", "retry", ["node0"])


def test_ranks_on_a_node_share_its_tests_and_all_move_to_the_next_rail(job):
    endings = finish(*(job.start(rank, 6, f"node{rank % 2}", RAILS=2, DEAD="node1:mlx5_0")
                       for rank in range(6)))
    assert statuses(endings) == [0] * 6
    assert {ending.report["selected"]["device"] for ending in endings} == {"mlx5_1"}
    assert all("network-passed-over" in codes(ending.report) for ending in endings)
    assert sorted(job.starts.read_text().split()) == [
        "node0:mlx5_0", "node0:mlx5_1", "node1:mlx5_0", "node1:mlx5_1"]
    assert job.left_behind() == []


@pytest.mark.parametrize("inner", [
    '"$0" run -- printenv TORCH_GLOO_IBV_NAME',
    'eval "$("$0" env --require port)" && printenv TORCH_GLOO_IBV_NAME',
    'eval "$("$0" env --mode off)" && printenv TORCH_GLOO_IBV_NAME'])
def test_a_second_run_or_env_keeps_the_proved_network(job, inner):
    endings = job.launch(2, [*job.run[:-1], inner, job.run[0]], RAILS=2, DEAD="node1:mlx5_0")
    assert [(ending.status, ending.stdout) for ending in endings] == [(0, "mlx5_1\n")] * 2


def test_one_bad_node_among_sixteen_is_named_and_its_partners_are_not(job):
    for ending in job.launch(16, DEAD="node11:mlx5_0"):
        ending.assert_stopped("fabric-failed", "failed on node11:", ["node11"])
        assert "--exclude=node11" in ending.stdout
    assert job.left_behind() == []


def test_no_rank_starts_when_one_node_is_bad(job):
    for ending in job.launch(4, job.run, DEAD="node0:mlx5_0"):
        assert ending.status == 1
        assert "--exclude=node0" in ending.stderr
    assert job.nodes_that_ran() == []


def test_two_machines_with_one_address_are_both_named(job):
    own_kernel = 'echo $NODE >$NODE; mount --bind $NODE /proc/sys/kernel/random/boot_id'
    for ending in job.launch(2, setup=own_kernel, GUID=5):
        ending.assert_stopped("duplicate-address", "fe80::c42:a103:0:5", ["node0", "node1"])


@pytest.mark.parametrize("bad", [0, 2])
def test_a_rank_that_fails_its_own_checks_stops_the_others(job, bad):
    endings = finish(*(job.start(rank, 3, STATE="PORT_DOWN (1)" if rank == bad else "")
                       for rank in range(3)))
    for ending in endings:
        ending.assert_stopped("rank-failed", f"rank {bad} on node{bad}", [f"node{bad}"])


def test_a_rank_that_never_comes_is_named(job):
    waiting = job.start(1, 3)
    for ending in finish(job.start(0, 3, IBDETECT_TIMEOUT=SHORT), waiting):
        ending.assert_stopped("rank-missing", "rank 2 did not come", [])
    assert job.left_behind() == []


def test_ranks_that_see_different_folders_both_say_so(job):
    endings = job.launch(2, setup="mount -t tmpfs none peers", IBDETECT_TIMEOUT=SHORT)
    for rank, ending in enumerate(endings):
        ending.assert_stopped("rank-missing", f"rank {1 - rank} did not come", [])
        assert "shared" in ending.stdout


@pytest.mark.parametrize("victim, step", [(2, "open"), (2, "send"), (0, "connect")])
def test_a_rank_that_dies_midway_is_named(job, victim, step):
    hasty = 1 if victim == 0 else 0
    ranks = {rank: job.start(rank, 3, BEFORE=f"[ $step != {step} ] || kill -9 $PPID"
                             if rank == victim else "") for rank in {0, 1, 2} - {hasty}}
    ranks[hasty] = job.start(hasty, 3, IBDETECT_TIMEOUT=SHORT)
    assert finish(ranks.pop(victim))[0].status == -signal.SIGKILL
    for ending in finish(*ranks.values()):
        ending.assert_stopped("rank-lost", f"rank {victim} on node{victim}", [f"node{victim}"])


def test_a_rank_that_dies_while_another_tests_for_it_is_named(job):
    tester, idle = job.start(1, 3, BEFORE=HOLD), job.start(2, 3, "node1")
    leader = job.start(0, 3, IBDETECT_TIMEOUT=SHORT)
    wait_until((job.box.root / "held").exists)
    idle.kill()
    job.box.write("go")
    for ending in finish(idle, leader, tester)[1:]:
        ending.assert_stopped("rank-lost", "rank 2 on node1", ["node1"])


@pytest.mark.parametrize("victim", [0, 1])
def test_an_interrupted_rank_stops_the_others_at_once(job, victim):
    ranks = [job.start(rank, 3, BEFORE=HOLD if rank == victim else "") for rank in range(3)]
    wait_until((job.box.root / "held").exists)
    ranks[victim].terminate()
    assert finish(ranks.pop(victim))[0].status == -signal.SIGTERM
    for ending in finish(*ranks):
        ending.assert_stopped("rank-lost", f"rank {victim} on node{victim} was interrupted", [])
    assert job.left_behind() == []


def test_rank_zero_does_not_start_once_another_rank_has_given_up_on_it(job):
    # Rank 1 has reported success by the time that rank 0 freezes.
    leader = job.start(0, 2, command=job.run, BEFORE=HOLD)
    follower = job.start(1, 2, command=job.run, IBDETECT_TIMEOUT=SHORT)
    job.await_file("in/3.1.*")
    leader.send_signal(signal.SIGSTOP)
    assert finish(follower)[0].status == 1
    job.box.write("go")
    leader.send_signal(signal.SIGCONT)
    assert finish(leader)[0].status == 1
    assert job.nodes_that_ran() == []


def test_a_rank_that_stalls_after_its_last_reply_still_starts(job):
    follower = job.start(1, 2, command=job.run)
    leader = job.start(0, 2, command=job.run, BEFORE=HOLD, IBDETECT_TIMEOUT=4)
    job.await_file("in/3.1.*")
    follower.send_signal(signal.SIGSTOP)
    job.box.write("go")
    assert finish(leader)[0].status == 0
    follower.send_signal(signal.SIGCONT)
    assert finish(follower)[0].status == 0
    assert job.nodes_that_ran() == ["node0", "node1"]


@pytest.mark.parametrize("fault, cause", [
    ({"setup": "mkdir alone; ln bin/ib-detect alone; mount --bind alone bin"}, "was not found"),
    ({"BEFORE": "echo no such library >&2; exit 127"}, "gave no answer: no such library"),
    ({"BEFORE": "kill -SEGV $$"}, "crashed with signal 11"),
    ({"BEFORE": "[ $step != send ] || sleep 100", "IBDETECT_TIMEOUT": SHORT}, "no answer within"),
])
def test_a_node_that_cannot_be_tested_is_never_a_pass(job, fault, cause):
    for ending in finish(job.start(0, 2), job.start(1, 2, **fault)):
        ending.assert_stopped("fabric-untested", cause, ["node1"], status=3)


@pytest.mark.parametrize("killed_at", ["in/0.1.*", "in/3.1.*"])
def test_files_of_a_killed_job_with_the_same_name_never_count(job, killed_at):
    earlier = [job.start(rank, 3, BEFORE=HOLD if rank == 0 else "")
               for rank in range(2 if killed_at == "in/0.1.*" else 3)]
    job.await_file(killed_at)
    for process in earlier:
        process.kill()
    finish(*earlier)
    remains = sorted(job.peers.rglob("*"))

    assert statuses(job.launch(3)) == [0, 0, 0]
    assert sorted(job.peers.rglob("*")) == remains
    others = job.start(2, 3)
    for ending in finish(job.start(0, 3, IBDETECT_TIMEOUT=SHORT), others):
        ending.assert_stopped("rank-missing", "rank 1 did not come", [])


def test_two_jobs_share_a_folder(job):
    good = [job.start(0, 2, MASTER_PORT=1)]
    bad = [job.start(1, 2, MASTER_PORT=2, DEAD="node1:mlx5_0")]
    job.await_file("in")
    bad.append(job.start(0, 2, MASTER_PORT=2))
    assert statuses(finish(*bad)) == [1, 1]
    good.append(job.start(1, 2, MASTER_PORT=1))
    assert statuses(finish(*good)) == [0, 0]
    assert job.left_behind() == []


def test_two_processes_with_one_rank_stop_the_launch(job):
    for ending in finish(job.start(0, 3), job.start(1, 3), job.start(1, 3, "node7")):
        ending.assert_stopped("rank-repeated", "rank 1", [])


@pytest.mark.parametrize("setup, cause", [
    ("rmdir peers", "No such file or directory"),
    ("rmdir peers; : >peers", "Not a directory"),
    ("mount -t tmpfs -o ro none peers", "Read-only file system"),
    ("mount -t tmpfs -o nr_inodes=1 none peers", "No space left on device"),
    ("mount -t tmpfs -o size=4k none peers; head -c 4096 /dev/zero >peers/x", "No space left"),
])
def test_a_folder_that_cannot_be_used_is_named(job, setup, cause):
    (ending,) = job.launch(1, setup=setup)
    ending.assert_stopped("peers-folder-unusable", cause, [])
    assert str(job.peers) in ending.summary


@pytest.mark.parametrize("make, cause", [
    ("printf '{\"node\": \"no' >draft", "not a message"),
    ("truncate -s 10G draft", "larger than 256 KiB"),
    ("mkfifo draft", "not a regular file"),
    ("ln -s starts draft", "not a regular file"),
])
def test_a_damaged_file_is_named(job, make, cause):
    ranks = [job.start(0, 3), job.start(1, 3)]
    path = job.await_file("in/0.1.*").with_name("0.2.0123456789abcdef")
    job.box.check("sh", "-c", make)
    (job.box.root / "draft").rename(path)
    wait_until(lambda: ranks[1].poll() is not None)
    path.unlink()  # as its rank would, on reading the verdict
    for ending in finish(*ranks):
        ending.assert_stopped("peers-file-damaged", f"{path} is damaged", [])
        assert cause in ending.summary


def test_what_a_peer_says_reaches_the_terminal_as_text(job):
    say = r"printf 'failed: \033[2J$(touch owned)\n'; exit 1"
    ending = finish(job.start(0, 2, command=job.run), job.start(1, 2, BEFORE=say))[0]
    assert ending.status == 1
    assert r"\x1b[2J$(touch owned)" in ending.stderr
    assert not (job.box.root / "owned").exists()


def test_without_a_launcher_it_says_how_to_start(job):
    result = job.box.call(*job.check, NODE="node0")
    assert result.returncode == 2
    assert "needs a launcher" in result.stderr


@pytest.mark.parametrize("watched", [0, 1])
def test_a_terminal_shows_who_is_awaited(job, watched):
    screen, terminal = pty.openpty()
    first = [job.start(rank, 4, setup=f"exec 2>{os.ttyname(terminal)}" if rank == watched else "")
             for rank in (0, 1)]
    shown = bytearray()
    os.set_blocking(screen, False)

    def awaited():
        try:
            shown.extend(os.read(screen, 4096))
        except BlockingIOError:
            pass
        return b"waiting for ranks 2-3" in shown
    wait_until(awaited)
    endings = finish(*first, job.start(2, 4), job.start(3, 4))
    os.close(screen)
    os.close(terminal)
    assert statuses(endings) == [0] * 4
    assert "waiting" not in endings[1 - watched].stderr


@pytest.mark.skipif(SANITIZED, reason="LeakSanitizer does not run under strace")
def test_opens_no_socket_and_looks_up_no_file_before_it_exists(job):
    # NFS remembers that a name was missing, and may then hide the file for a minute.
    finish(*(job.start(rank, 2, command=["strace", "-o", f"trace{rank}", *job.check])
             for rank in range(2)))
    for rank in range(2):
        trace = (job.box.root / f"trace{rank}").read_text()
        assert "/verdict" in trace and "exited with 0" in trace
        assert not re.findall(r"^(?:socket\(AF_INET|connect\(|listen\().*", trace, re.M)
        missed = re.findall(r"^(?:open|newfstat|statx|access).*/peers/.*ENOENT", trace, re.M)
        assert [line for line in missed if "pulse-" not in line] == []
