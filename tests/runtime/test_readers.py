"""What other readers need. Every test's archive gets the general checks, in support/readers.py."""

import json
import subprocess
from collections import Counter

import pytest
from support.archive import call_path, kind
from support.job import BUILD, mpirun, program


@pytest.mark.parametrize("callers", ["false", "true"])
def test_an_archive_for_scalasca_pipit_and_otf_profiler(job, callers):
    job.configure(f"callers_as_regions = {callers}\n")
    archive = job.trace(mpirun(1, program("for_readers"), "an argument", "é"))
    regions = {region.name: region for region in archive.definitions.regions}
    assert regions["for_readers"].canonical_name == f"{program('for_readers')} an argument é"

    (send,) = [enter for enter in archive.of("Enter") if enter.region.name == "MPI_Send"]
    assert [function for function, _, _ in call_path(send)] == ["MPI_Send()", "main"]

    assert Counter(event.acquisition_order for event in archive.of("ThreadAcquireLock")) == {1: 2000, 2: 2000, 3: 2000}

    for thread in range(3):
        times = [event.time for _, t, event in archive.events if t == thread and kind(event) in ("Enter", "Leave")]
        assert len(set(times)) == len(times)


def test_counts_stay_with_their_stretch_where_counters_are_not_read(job):
    archive = job.trace(mpirun(1, program("for_readers")))
    report = job.report()
    assert "THREAD END" not in json.dumps(report)

    def faults(matches):
        return sum(row["counters"]["page-faults"] for row in report["computation"] if matches(row))

    assert 5000 <= faults(lambda row: row["from"]["name"] == "MPI_Finalize") < 5500
    assert 3000 <= faults(lambda row: row["to"]["name"].startswith("!$omp create task")) < 3100
    assert archive.counter_totals(thread=0)["page-faults"] > 5000


def test_the_event_encoder_refuses_an_unchecked_otf2(tmp_path):
    (tmp_path / "next_version.h").write_text("#include <otf2/otf2.h>\n#undef OTF2_VERSION_MAJOR\n#define OTF2_VERSION_MAJOR 4\n")
    (entry,) = [entry for entry in json.loads((BUILD / "compile_commands.json").read_text())
                if entry["file"].endswith("/event_file.cpp")]
    command = entry["command"].partition(" -o ")[0]
    result = subprocess.run(f"{command} -include {tmp_path}/next_version.h -E {entry['file']} -o /dev/null", shell=True,
                            capture_output=True, text=True)
    assert result.returncode != 0 and "encodes events as OTF2 3 does" in result.stderr
