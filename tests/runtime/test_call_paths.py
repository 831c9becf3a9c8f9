import pytest
from support.archive import call_path
from support.job import NO_COUNTERS, line_of, mpirun, program
from support.sanitizer import skip_if_sanitized


def test_each_caller_of_a_wrapper_has_its_own_path(job):
    archive = job.trace([program("call_paths")])
    enters = [enter for enter in archive.of("Enter") if enter.region.name == "MPI_Allreduce"]
    assert len(enters) == 151

    def frame(function, text):
        return function, "call_paths.c", line_of("tests/runtime/call_paths.c", text)

    wrapper, recursion = frame("reduce", "MPI_Allreduce"), frame("recurse", "depth > 0")
    expected = [(wrapper, frame("main", "reduce(1)")), (wrapper, frame("main", "reduce(2)")),
                (wrapper, frame("with_an_array", "reduce(3)"), frame("main", "with_an_array(1"))]
    paths = [tuple(call_path(enter)) for enter in enters]
    assert paths[:150] == expected * 50
    assert paths[150] == (wrapper, *[recursion] * 15)


@pytest.mark.parametrize("name", ["random_paths", "random_paths-O0"])
def test_frames_of_changing_size_never_give_a_wrong_path(job, name):
    job.configure(NO_COUNTERS)
    archive = job.trace([program(name)])
    paths = [[frame[0] for frame in call_path(enter) if frame[0] != "main"]
             for enter in archive.of("Enter") if enter.region.name == "MPI_Barrier"]
    assert len(paths) == 4000
    assert paths == [line.split() for line in job.result.stdout.splitlines()]


@skip_if_sanitized("they take memory of their own")
@pytest.mark.parametrize("mode, threads, paths", [("trace", 1, 100_000), ("profile", 32, 1500)])
def test_many_paths_take_little_of_the_ranks_own_memory(job, mode, threads, paths):
    job.configure(f'mode = "{mode}"\n[journal]\nconvert = "later"\n')
    untraced, traced = (int(job.run(mpirun(1, program("many_sites"), "paths", paths), preload=preload,
                                    env={"OMP_NUM_THREADS": threads}).stdout) for preload in (False, True))
    assert traced - untraced < (8 + threads) * 1024 + min(paths, 50_000) * 100 / 1024
