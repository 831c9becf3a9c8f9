"""What the tests of launchers share."""

import shlex

from support.job import PRELOAD, program

# A run that is not converted stays open, so a later process that took it for its own would join it.
STAYS_OPEN = '[counters]\nevents = []\n[journal]\nconvert = "later"\n'


def as_launcher(variables):
    """The start of a rank's command under Open MPI. The tracer sees only `variables`, in which $rank and $ranks are set."""
    hide = ('for name in $(env | grep -oE "^(OMPI_COMM_WORLD_\\w+|PMIX_RANK|PMIX_NAMESPACE|OMPI_MCA_orte_precond\\w+)"); do '
            'eval "export HIDDEN_$name=\\$$name"; unset $name; done')
    preload = shlex.quote(f"{PRELOAD}:{program('libhidden_launcher.so')}")
    return ["sh", "-c", f'rank=$OMPI_COMM_WORLD_RANK ranks=$OMPI_COMM_WORLD_SIZE; {hide}; '
                        f'exec env {variables} LD_PRELOAD={preload} "$@"', "sh"]


def directories(job):
    return sorted(job.directory.glob("trace*"))


def summary(report):
    """(ranks, messages) of a whole run."""
    assert report["run"]["complete"] and not report["run"]["missing_ranks"]
    return report["run"]["ranks"], report["messages"]["count"]


def summaries(job):
    return sorted(summary(job.report(path=directory)) for directory in directories(job))
