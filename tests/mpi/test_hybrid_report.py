import json

from support.job import ROOT, TOOL, line_of

SOURCE = "tests/runtime/late_rank.c"


def test_the_report_finds_the_late_rank_and_the_late_thread(mpi, job):
    mpi.compile("-fopenmp", ROOT / SOURCE)
    job.trace(mpi.mpirun(2, "./a.out"))
    report = job.report()
    assert report["run"]["complete"] and (report["run"]["ranks"], report["run"]["threads"]) == (2, 4)
    (wait,) = [finding for finding in report["findings"] if "imbalance before MPI_Barrier" in finding["title"]]
    assert wait["culprit"]["rank"] == 1 and wait["line"] == line_of(SOURCE, "MPI_Barrier")
    assert 0.15 < report["waits"]["omp_barrier_s"]

    shared = job.run(mpi.mpirun(2, TOOL, "report", job.output, "--format", "json"), preload=False)
    assert json.loads(shared.stdout)["findings"] == report["findings"] and "one process" not in shared.stderr
