"""Further hosts are played on this machine: each gets its own name and an empty environment, as over ssh."""

import re
import shlex
import shutil

import pytest
from support.binaries import output_of
from support.job import MPICH, NO_COUNTERS, PRELOAD, in_namespaces, program, said


def stand_in_for_ssh(job, prepare="true"):
    options = shlex.join(f"{name}={value}" for name, value in job.environment.items() if name.endswith("SAN_OPTIONS"))
    agent = job.directory.parent / f"{job.directory.name}-ssh"
    agent.write_text(f"""#!/bin/sh
        [ "$1" != -x ] || shift
        host=$1; shift
        exec env -i PATH=/usr/bin:/bin HOME=/ {options} {" ".join(in_namespaces("uts", "mount"))} \\
            sh -c "hostname $host; {prepare}; cd /; $*"
        """)
    agent.chmod(0o755)
    return agent


@pytest.fixture
def on_hosts(job):
    def command(*arguments, prepare="true", others=("second",)):
        agent = stand_in_for_ssh(job, prepare)
        return ["mpirun", "--mca", "plm_rsh_agent", agent, "--mca", "btl", "self,tcp", "--mca", "rtc", "^hwloc",
                "--mca", "btl_tcp_if_include", "lo", "--mca", "oob_tcp_if_include", "lo",
                "--mca", "if_base_do_not_resolve", "1",
                "--host", ",".join(["localhost", *others]), "-n", 1 + len(others), *arguments]
    return command


def hosts(archive):
    return [group.system_tree_parent.name for group in archive.definitions.location_groups]


def test_the_plain_command_reaches_other_hosts_beside_the_users_own_exports(job, on_hosts):
    (job.directory / "mine.toml").write_text('[counters]\nevents = ["page-faults"]\n')
    (job.directory / "app").write_text(f'#!/bin/sh\necho $MINE\nexec {program("traffic")} 10 0 >/dev/null\n')
    (job.directory / "app").chmod(0o755)
    archive = job.trace(on_hosts("-x", "MINE=kept", "app"), env={"RANKSCOPE_CONFIG": "mine.toml"})
    assert job.result.stdout == "kept\nkept\n" and len(said(job.result)) == 1
    assert archive.complete and hosts(archive)[1] == "second"
    assert list(archive.counter_totals(rank=1)) == ["page-faults"]


def test_the_plain_command_reaches_hosts_that_other_hosts_start(job, on_hosts):
    archive = job.trace(on_hosts("--mca", "routed_radix", 1, program("traffic"), 10, 0, others=("second", "third")))
    assert archive.complete and hosts(archive)[1:] == ["second", "third"]


def test_the_preload_may_be_exported_instead(job, on_hosts):
    archive = job.trace(on_hosts("-x", f"LD_PRELOAD={PRELOAD}", "-x", "RANKSCOPE_OUTPUT", program("traffic"), 10, 0),
                        preload=False)
    assert archive.complete and len(archive.receives()) == 20


def test_clocks_that_differ_and_drift_are_aligned(job, on_hosts):
    job.configure('clock = "monotonic"\n' + NO_COUNTERS)
    skew = f'[ $OMPI_COMM_WORLD_RANK = 0 ] || export LD_PRELOAD=$LD_PRELOAD:{program("libskewed_clock.so")}; exec "$@"'
    archive = job.trace(on_hosts("sh", "-c", skew, "sh", program("traffic"), 1500, 1000))
    assert archive.messages_complete  # so it has been checked that no message arrives before it was sent

    listing = output_of("otf2-print", "-C", archive.anchor)
    offsets = [(int(time), int(offset), float(error)) for time, offset, error
               in re.findall(r"CLOCK_OFFSET +1 +Time: (\d+), Offset: ([-+\d]+), StdDev: (\S+)", listing)]
    (start, first, first_error), (end, last, last_error) = offsets
    assert abs(first + 500e6) < first_error + 50e3 < 5e6
    assert abs((last - first) + (end - start) * 100e-6) < first_error + last_error


def test_directories_from_hosts_without_a_shared_disk_can_be_copied_together(job, on_hosts):
    job.configure(NO_COUNTERS)
    other_disk = job.directory.parent / f"{job.directory.name}-second"
    other_disk.mkdir()
    job.run(on_hosts(program("traffic"), 10, 0, prepare=f"mount --bind {other_disk} {job.directory}"))
    assert job.archive().properties["RANKSCOPE::MISSING_RANKS"] == "1"
    shutil.copytree(other_disk / "trace", job.output, dirs_exist_ok=True)
    job.tool("recover", job.output)
    archive = job.archive()
    assert archive.complete and len(archive.receives()) == 20 and not archive.of("Metric")


@pytest.fixture(params=[1, 2], ids=["one host", "two hosts"])
def host_count(request):
    return request.param


@pytest.fixture
def mpiexec(job, host_count):
    """MPICH's launcher, for two ranks."""
    if not shutil.which("mpiexec.mpich") or not program("endings-mpich").exists():
        pytest.skip("needs mpiexec.mpich, and a back end for MPICH")
    job.environment.update(MPICH)
    if host_count == 1:
        return ["mpiexec.mpich", "-n", 2]
    return ["mpiexec.mpich", "-launcher", "ssh", "-launcher-exec", stand_in_for_ssh(job), "-localhost", "127.0.0.1",
            "-hosts", "127.0.0.1,second", "-n", 2]


@pytest.mark.parametrize("options", [[], ["-genv", "LD_PRELOAD", PRELOAD]], ids=["plain", "genv"])
def test_mpichs_launcher_gives_one_archive_with_one_config(job, mpiexec, host_count, options):
    job.configure('[counters]\nevents = ["page-faults"]\n')
    job.run([*mpiexec, *options, program("endings-mpich"), "normal"], preload=not options,
            env={"RANKSCOPE_OUTPUT": None})
    (job.output,) = job.directory.glob("rankscope-*")
    archive = job.archive()
    assert archive.complete and len(archive.receives()) == 10 and len(set(hosts(archive))) == host_count
    assert list(archive.counter_totals(rank=1)) == ["page-faults"]


def test_a_crash_under_mpichs_launcher_is_recovered(job, mpiexec, host_count):
    assert job.run([*mpiexec, program("endings-mpich"), "by_segfault"], status=None).returncode != 0
    job.wait_until_dead()
    job.tool("recover", job.output)
    archive = job.archive()
    assert not archive.complete and len(archive.sends()) == len(archive.receives()) == 10
    assert len(set(hosts(archive))) == host_count


def test_hosts_of_mpich_are_joined_where_its_port_tells_no_jobs_apart(job, mpiexec, host_count):
    job.run([*mpiexec, "-genv", "LD_PRELOAD", PRELOAD, program("endings-mpich"), "normal"], preload=False,
            env={"MPIEXEC_PORT_RANGE": "21000:21100"})
    assert len([*job.directory.glob("trace*")]) == host_count
    job.tool("recover", job.output)
    archive = job.archive()
    assert archive.complete and len(archive.receives()) == 10 and len(set(hosts(archive))) == host_count
