import contextlib
import resource
import time

import pytest
from support.job import NO_COUNTERS, PRELOAD, TOOL, in_namespaces, mpirun, program, said
from support.sanitizer import skip_if_sanitized

MIB = 1 << 20


def size_of(directory):
    return sum(path.stat().st_size for path in directory.rglob("*") if path.is_file())


def check_stopped(job, result, cause):
    assert result.stdout
    (warning,) = said(result)[1:]
    assert cause in warning
    archive = job.archive()
    assert not archive.complete and cause in archive.properties["RANKSCOPE::NOTES"]
    tags = [message.tag for message in archive.sends() if message.sender == 0]
    assert len(tags) > 100 and tags == list(range(len(tags)))


@pytest.mark.parametrize("key, ranks", [("rank_mib", 1), ("job_mib", 2)])
def test_recording_stops_at_the_size_limit(job, key, ranks):
    job.configure(f"[limits]\n{key} = 1\n")
    check_stopped(job, job.run(mpirun(ranks, program("traffic"), 30000, 0)), "size limit")
    assert MIB / 4 < size_of(job.output) < MIB
    assert "size limit" in job.tool("report", job.output).stdout


@pytest.mark.parametrize("config", ["[limits]\nrank_mib = 2", 'mode = "profile"'])
def test_communicators_count_towards_the_limit(job, config):
    job.configure(config + '\n[journal]\nconvert = "later"\n')
    job.run(mpirun(1, program("many_sites"), "communicators", 100_000))
    assert size_of(job.output) < 2 * MIB
    job.tool("recover", job.output)
    assert job.report()["messages"]["count"] == 100_000


def limit_file_size(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def test_a_limit_on_file_size_does_not_kill_the_program(job):
    result = job.run([program("traffic"), 30000, 0], preexec_fn=limit_file_size(MIB),
                     env={"OMPI_MCA_ess_singleton_isolated": 1, "OMPI_MCA_btl": "self"})
    check_stopped(job, result, "ulimit -f")


def test_an_archive_that_does_not_fit_is_cut_and_can_be_completed_later(job):
    job.configure(NO_COUNTERS + '[journal]\nconvert = "later"\n')
    job.run([program("traffic"), 5000, 0])
    warnings = job.tool("recover", job.output, preexec_fn=limit_file_size(MIB // 4)).stderr
    assert "ends early" in warnings and 0 < len(job.archive().receives()) < 5000
    job.tool("recover", job.output)
    assert job.archive().complete and len(job.archive().receives()) == 5000


@pytest.mark.parametrize("filler, cause", [("true", "nearly full"),
                                           ("(sleep 1; cat /dev/zero >disk/filler 2>/dev/null) &", "disk")])
def test_a_full_disk_does_not_stop_the_program(job, filler, cause):
    (job.directory / "disk").mkdir()
    pause = 0 if filler == "true" else 10
    script = f"""mount -t tmpfs -o size=3m none disk
                 {filler}
                 RANKSCOPE_OUTPUT=disk/trace LD_PRELOAD={PRELOAD} mpirun -n 1 {program("traffic")} 30000 {pause} || exit
                 rm -f disk/filler; {TOOL} recover disk/trace >/dev/null 2>&1; cp -r disk/trace trace"""
    result = job.run([*in_namespaces("mount"), "sh", "-c", script], preload=False)
    assert result.stdout and 1 <= len(said(result)[1:]) <= (1 if filler == "true" else 2)
    archive = job.archive()
    assert len(archive.sends()) > 100 and (archive.complete or cause in archive.properties["RANKSCOPE::NOTES"])


@skip_if_sanitized("their library must be the first that is preloaded")
def test_a_quota_that_shows_only_when_a_file_is_closed_loses_nothing(job):
    job.configure('[journal]\nconvert = "later"\n')
    job.run(mpirun(1, program("traffic"), 30000, 0))
    result = job.run(["env", f"LD_PRELOAD={program('liblate_quota.so')}", TOOL, "recover", job.output], preload=False)
    assert "quota" in result.stderr and 0 < len(job.archive().sends()) < 30000
    job.tool("recover", job.output)
    assert job.report()["messages"]["count"] == 30000


@skip_if_sanitized("they take memory of their own")
@pytest.mark.parametrize("mode, threads", [("trace", 1), ("profile", 16)])
def test_the_companion_takes_little_memory_of_its_own(job, mode, threads):
    job.configure(f'mode = "{mode}"\n[journal]\nconvert = "later"\n')
    most_kib = 0
    with job.start(mpirun(1, program("traffic"), 500_000, 0), env={"OMP_NUM_THREADS": threads}) as run:
        while run.poll() is None:
            for companion in job.companions():
                with contextlib.suppress(OSError), open(f"/proc/{companion}/status") as status:
                    most_kib = max([most_kib, *(int(line.split()[1]) for line in status if line.startswith("RssAnon"))])
            time.sleep(0.02)
    assert run.returncode == 0 and 100 < most_kib < 3 * 1024


@skip_if_sanitized("they take memory of their own")
def test_memory_is_bounded_whatever_the_length_of_the_run(job):
    def peak_kib(rounds, threads, **options):
        result = job.run(mpirun(1, program("traffic"), rounds, 0), env={"OMP_NUM_THREADS": threads}, **options)
        return int(result.stdout)

    job.configure('[journal]\nconvert = "later"\n')
    untraced = {threads: peak_kib(1000, threads, preload=False) for threads in (1, 16)}
    assert peak_kib(200_000, 16) - untraced[16] < (8 + 16) * 1024
    assert peak_kib(1_000_000, 1) - untraced[1] < (8 + 1) * 1024
    assert job.peak_kib([TOOL, "recover", job.output], preload=False) < 64 * 1024 < size_of(job.output) / 1024
    assert job.report()["messages"]["count"] == 1_000_000
