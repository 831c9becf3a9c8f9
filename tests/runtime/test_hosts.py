"""Further hosts are played on this machine: each gets its own name and an empty environment, as over ssh."""

import os
import re
import shutil
import subprocess

import pytest
from support.job import NO_COUNTERS, SHIM, program, said

NAMESPACES = ["unshare", "--uts", "--mount"] + ([] if os.geteuid() == 0 else ["--map-root-user"])


@pytest.fixture
def on_two_hosts(job):
    if subprocess.run([*NAMESPACES, "true"], capture_output=True).returncode != 0:
        pytest.skip("needs UTS and mount namespaces, to play another host")

    def command(*arguments, prepare="true"):
        agent = job.directory.parent / f"{job.directory.name}-ssh"
        agent.write_text(f"""#!/bin/sh
            host=$1; shift
            exec env -i PATH=/usr/bin:/bin HOME=/ {" ".join(NAMESPACES)} sh -c "hostname $host; {prepare}; cd /; $*"
            """)
        agent.chmod(0o755)
        return ["mpirun", "--mca", "plm_rsh_agent", agent, "--mca", "btl", "self,tcp", "--mca", "btl_tcp_if_include", "lo",
                "--mca", "oob_tcp_if_include", "lo", "--mca", "if_base_do_not_resolve", "1", "--mca", "rtc", "^hwloc",
                "--host", "localhost,second", "-n", 2, *arguments]
    return command


def hosts(archive):
    return [group.system_tree_parent.name for group in archive.definitions.location_groups]


def test_the_plain_command_reaches_other_hosts_beside_the_users_own_exports(job, on_two_hosts):
    (job.directory / "mine.toml").write_text('[counters]\nevents = ["page-faults"]\n')
    (job.directory / "app").write_text(f'#!/bin/sh\necho $MINE\nexec {program("traffic")} 10 0 >/dev/null\n')
    (job.directory / "app").chmod(0o755)
    archive = job.trace(on_two_hosts("-x", "MINE=kept", "app"), env={"RANKSCOPE_CONFIG": "mine.toml"})
    assert job.result.stdout == "kept\nkept\n" and len(said(job.result)) == 1
    assert archive.complete and hosts(archive)[1] == "second" and list(archive.counter_totals(rank=1)) == ["page-faults"]


def test_the_preload_may_be_exported_instead(job, on_two_hosts):
    archive = job.trace(on_two_hosts("-x", f"LD_PRELOAD={SHIM}", "-x", "RANKSCOPE_OUTPUT", program("traffic"), 10, 0),
                        preload=False)
    assert archive.complete and len(archive.receives()) == 20


def test_clocks_that_differ_and_drift_are_aligned(job, on_two_hosts):
    job.configure('clock = "monotonic"\n' + NO_COUNTERS)
    skew = f'[ $OMPI_COMM_WORLD_RANK = 0 ] || export LD_PRELOAD=$LD_PRELOAD:{program("libskewed_clock.so")}; exec "$@"'
    archive = job.trace(on_two_hosts("sh", "-c", skew, "sh", program("traffic"), 1500, 1000))
    assert archive.messages_complete  # so it has been checked that no message arrives before it was sent

    listing = subprocess.run(["otf2-print", "-C", archive.anchor], capture_output=True, text=True, check=True).stdout
    offsets = [(int(time), int(offset), float(error)) for time, offset, error
               in re.findall(r"CLOCK_OFFSET +1 +Time: (\d+), Offset: ([-+\d]+), StdDev: (\S+)", listing)]
    (start, first, first_error), (end, last, last_error) = offsets
    assert abs(first + 500e6) < first_error + 50e3 < 5e6
    assert abs((last - first) + (end - start) * 100e-6) < first_error + last_error


def test_directories_from_hosts_without_a_shared_disk_can_be_copied_together(job, on_two_hosts):
    job.configure(NO_COUNTERS)
    other_disk = job.directory.parent / f"{job.directory.name}-second"
    other_disk.mkdir()
    job.run(on_two_hosts(program("traffic"), 10, 0, prepare=f"mount --bind {other_disk} {job.directory}"))
    assert job.archive().properties["RANKSCOPE::MISSING_RANKS"] == "1"
    shutil.copytree(other_disk / "trace", job.output, dirs_exist_ok=True)
    job.tool("recover", job.output)
    archive = job.archive()
    assert archive.complete and len(archive.receives()) == 20 and not archive.of("Metric")
