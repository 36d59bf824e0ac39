"""Real Slurm and real mpirun, in namespaces whose only network is loopback."""

import os
import re
import shlex
import subprocess

import pytest

from job import SHORT, UNSHARE, Ending, wait_until

NODES = 4
# glibc resolves no name while 127.0.0.1 is the only address.
LOOPBACK = "hostname localhost; ip link set lo up; ip address add 127.0.0.2/8 dev lo"
# When the first process of these namespaces ends, so do all the others.
ISOLATED = [*UNSHARE, "--net", "--uts", "--pid", "--kill-child", "--mount-proc"]
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none",
          "--mca", "oob_tcp_if_include", "lo", "--mca", "orte_abort_on_non_zero_status", "0"]
SLURM_CONF = """ClusterName=test
SlurmctldHost=localhost
AuthType=auth/none
CredType=cred/none
StateSaveLocation={root}
SlurmdSpoolDir={root}/spool-%n
SlurmctldPidFile={root}/slurmctld.pid
SlurmdPidFile={root}/%n.pid
ProctrackType=proctrack/pgid
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
MailProg=/bin/true
NodeName=node[1-{nodes}] NodeHostname=localhost Port=[7001-700{nodes}] CPUs=16
PartitionName=all Nodes=ALL Default=YES State=UP
"""


@pytest.fixture(scope="module")
def slurm(tmp_path_factory):
    """The words that run a command in a cluster of one machine, with a slurmd for each node."""
    if os.geteuid() != 0:
        pytest.skip("slurmd needs root")
    root = tmp_path_factory.mktemp("slurm")
    (root / "slurm.conf").write_text(SLURM_CONF.format(root=root, nodes=NODES))
    env = ["env", "PATH=/usr/sbin:/usr/bin:/sbin:/bin", f"SLURM_CONF={root}/slurm.conf"]
    daemons = f"""{LOOPBACK}; : >up
        slurmctld -D & for n in $(seq {NODES}); do slurmd -D -N node$n & done; read -r _"""
    with (root / "log").open("w") as log, subprocess.Popen(
            [*env, *ISOLATED, "sh", "-ec", daemons], cwd=root, stdin=subprocess.PIPE, stdout=log,
            stderr=log) as holder:
        wait_until(lambda: (root / "up").exists() or holder.poll() is not None)
        assert holder.poll() is None, (root / "log").read_text()
        inside = [*env, "nsenter", f"--target={holder.pid}", "--net", "--uts"]
        wait_until(lambda: subprocess.run([*inside, "sinfo", "-h", "-t", "idle", "-o", "%D"],
                                          capture_output=True, text=True).stdout == f"{NODES}\n")
        yield inside


def as_slurm_node(command, first=""):
    return ["sh", "-c", f'export NODE=$SLURMD_NODENAME\n{first}\nexec "$@"', "-", *command]


def as_own_node(command):
    """Makes each of mpirun's ranks a node."""
    script = 'export NODE=node$OMPI_COMM_WORLD_RANK; hostname "$NODE"; exec "$@"'
    return ["unshare", "--uts", "sh", "-ec", script, "-", *command]


def mpirun(job, ranks, command, **env):
    return job.box.call(*ISOLATED, "sh", "-ec", f'PATH=$PATH:/usr/sbin; {LOOPBACK}; "$@"', "-",
                        *MPIRUN, "-n", ranks, *as_own_node(command), **env)


def test_mpirun_starts_every_rank(job):
    result = mpirun(job, 4, job.run)
    assert job.nodes_that_ran() == ["node0", "node1", "node2", "node3"], result.stderr
    assert job.left_behind() == []


def test_mpirun_names_one_bad_node_among_sixteen(job):
    result = mpirun(job, 16, job.run, DEAD="node6:mlx5_0")
    assert re.findall(r"--exclude=([\w,]+)", result.stderr) == ["node6"] * 16, result.stderr
    assert job.nodes_that_ran() == []


@pytest.mark.parametrize("plugin", ["none", "pmi2"])
def test_srun_on_one_node_shares_one_test(job, slurm, plugin):
    job.box.check(*slurm, "srun", f"--mpi={plugin}", "-w", "node2", "-N1", "-n8",
                  *as_slurm_node(job.run))
    assert job.nodes_that_ran() == ["node2"] * 8
    assert job.starts.read_text() == "node2:mlx5_0\n"
    assert job.left_behind() == []


def test_srun_takes_the_exclusion_that_we_print(job, slurm):
    failed = job.box.call(*slurm, "srun", "-N4", "-n8", *as_slurm_node(job.run),
                          DEAD="node2:mlx5_0")
    assert (failed.returncode, job.nodes_that_ran()) == (1, [])
    (option,) = set(re.findall(r"--exclude=[\w,]+", failed.stderr))
    job.box.check(*slurm, "srun", option, "-N3", *as_slurm_node(job.run), DEAD="node2:mlx5_0")
    assert job.nodes_that_ran() == ["node1", "node3", "node4"]


def test_srun_names_the_node_whose_rank_never_came(job, slurm):
    first = f"""case $SLURM_PROCID in 0) export IBDETECT_TIMEOUT={SHORT} ;; 2) exit ;; esac
                exec >$NODE"""
    job.box.call(*slurm, "srun", "-N3", *as_slurm_node(job.check, first))
    for node in ("node1", "node2"):
        Ending(1, (job.box.root / node).read_text(), "").assert_stopped(
            "rank-missing", "rank 2 on node3 did not come", ["node3"])


def in_terminal(*command):
    return ["script", "-qec", shlex.join(command), "/dev/null"]


def test_a_shell_on_one_of_a_jobs_nodes_is_refused(job, slurm):
    result = job.box.call(*slurm, *in_terminal("salloc", "-N2", "srun", "-N1", "-n1", "--pty",
                                               *as_slurm_node(job.run)))
    assert (result.returncode, job.nodes_that_ran()) == (2, [])
    assert "the job has 2 nodes" in result.stdout


def test_a_shell_that_srun_started_on_every_node_blames_none(job, slurm):
    first = '[ "$SLURM_PROCID" = 0 ] || exit 0; exec >report'
    job.box.call(*slurm, *in_terminal("srun", "-N2", "--pty", *as_slurm_node(job.check, first)),
                 IBDETECT_TIMEOUT=str(SHORT))
    Ending(1, (job.box.root / "report").read_text(), "").assert_stopped(
        "rank-missing", "rank 1 did not come", [])


@pytest.mark.parametrize("size", [3, 24])
def test_srun_outranks_what_its_batch_script_exported(job, slurm, size):
    script = job.box.script("batch", f"""
        export RANK=$SLURM_PROCID LOCAL_RANK=$SLURM_LOCALID WORLD_SIZE={size}
        srun {shlex.join(as_slurm_node(job.run))}
        : >done""")
    job.box.check(*slurm, "sbatch", "-w", "node[1-3]", "-N3", "-o", "output", script)
    wait_until((job.box.root / "done").exists)
    assert job.nodes_that_ran() == ["node1", "node2", "node3"], (
        job.box.root / "output").read_text()


def test_a_batch_script_is_no_rank_but_its_steps_and_its_mpirun_are_launches(job, slurm):
    srun = "srun --overlap -n2 " + shlex.join(as_slurm_node(job.run))
    script = job.box.script("batch", f"""
        NODE=node1 {shlex.join(job.run)}; echo "alone: $?"
        export RANK=0 WORLD_SIZE=32
        {srun} & {srun} & wait
        {shlex.join([*MPIRUN, "-n", "3", *as_own_node(job.run)])}
        : >done""")
    job.box.check(*slurm, "sbatch", "-w", "node4", "-N1", "-n4", "-o", "output", script)
    wait_until((job.box.root / "done").exists)
    output = (job.box.root / "output").read_text()
    assert "needs a launcher" in output and "alone: 2" in output
    assert job.nodes_that_ran() == ["node0", "node1", "node2"] + ["node4"] * 4, output
    assert job.left_behind() == []
