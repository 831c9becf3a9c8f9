from support.archive import call_path
from support.job import line_of, program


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
