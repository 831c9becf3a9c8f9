"""We have no Flux, PALS, jsrun, LSF, PBS or Intel MPI. They are played by their variables, over a real MPI."""

import shutil

import pytest
from cluster_support import STAYS_OPEN, as_launcher, directories, summaries
from support.job import MPICH, PRELOAD, mpirun, program

PMI = "PMI_RANK=$rank PMI_SIZE=$ranks"
# In each, {} differs between two launches, and all else is the same.
PLAYED = {
    "PMIx": "PMIX_RANK=$rank PMIX_NAMESPACE=prterun-login-{}@1",
    "Flux": f"{PMI} FLUX_TASK_RANK=$rank FLUX_JOB_SIZE=$ranks FLUX_JOB_ID=f2Gh{{}}",
    "Flux, in two instances": f"{PMI} FLUX_JOB_ID=f2Gh FLUX_JOB_ID_PATH=/fA{{}}/f2Gh",
    "PALS in one PBS job": f"{PMI} PALS_RANKID=$rank PBS_JOBID=7.server PALS_APID=1bfa8ab0-{{}}",
    "PALS with PMIx": "PMIX_RANK=$rank PALS_RANKID=$rank PALS_APID=1bfa8ab0-{}",
    "jsrun in two LSF jobs": "JSM_NAMESPACE_RANK=$rank JSM_NAMESPACE_SIZE=$ranks PMIX_RANK=$rank PMIX_NAMESPACE=1 LSB_JOBID={}",
    "Intel's Hydra in one LSF job, with a step of Slurm for each host":
        f"{PMI} MPI_LOCALNRANKS=1 LSB_JOBID=7 SLURM_PROCID=0 SLURM_STEP_ID=$rank I_MPI_HYDRA_UUID=2a290000-{{}}",
}


@pytest.mark.parametrize("launcher", PLAYED)
def test_each_launch_has_one_directory(job, launcher):
    job.configure(STAYS_OPEN)
    for rounds in (1, 2):
        job.run(mpirun(2, *as_launcher(PLAYED[launcher].format(rounds)), program("traffic"), rounds, 0), preload=False)
    assert summaries(job) == [(2, 2), (2, 4)]


@pytest.mark.parametrize("variables", [
    {"PMI_RANK": 0, "PMI_SIZE": 2, "LSB_JOBID": 7},
    {"PMI_RANK": 0, "PMI_SIZE": 2, "PBS_JOBID": "7.server", "MPI_LOCALNRANKS": 1},
    {"PMIX_RANK": 0, "SLURM_JOB_ID": 7},
    {"SLURM_PROCID": 0, "SLURM_JOB_ID": 7, "SLURM_NTASKS": 8},
    {"PMI_RANK": "-1", "PMI_SIZE": "many", "PALS_APID": 7},
], ids=lambda variables: " ".join(variables))
def test_an_allocation_is_no_launch(job, variables):
    job.configure(STAYS_OPEN)
    for _ in range(2):
        job.run([program("one_region")], env=variables)
    assert len(directories(job)) == 2


def test_a_flux_that_is_preloaded_tells_apart_jobs_of_one_id(job):
    job.configure(STAYS_OPEN)
    shutil.copy("/bin/sh", job.directory / "flux")
    (job.directory / "run").write_text(f"for rank in 0 1; do FLUX_TASK_RANK=$rank {program('one_region')}; done")
    for _ in range(2):
        job.run(["./flux", "run"], env={"FLUX_JOB_ID": "f2Gh", "FLUX_JOB_SIZE": 2})
    assert summaries(job) == [(2, 0), (2, 0)]


@pytest.fixture
def hydra(job):
    if not shutil.which("mpiexec.mpich") or not program("endings-mpich").exists():
        pytest.skip("needs mpiexec.mpich, and a back end for MPICH")
    job.configure(STAYS_OPEN)
    job.environment.update(MPICH)
    return ["mpiexec.mpich", "-n", "2", "-genv", "LD_PRELOAD", PRELOAD]


def test_hydra_inside_another_launcher_is_told_by_its_proxy(job, hydra):
    twice = ["sh", "-c", '"$@" && "$@"', "sh", *hydra, program("endings-mpich"), "normal"]
    job.run(mpirun(1, "env", "-u", "PMIX_RANK", *twice), preload=False)
    assert summaries(job) == [(2, 10), (2, 10)]


def test_ranks_of_an_unknown_launcher_meet_by_the_other_end_of_their_socket(job, hydra):
    for _ in range(2):
        job.run([*hydra, "env", "-u", "MPI_LOCALNRANKS", program("endings-mpich"), "normal"], preload=False,
                env={"FLUX_JOB_ID": "outer", "FLUX_TASK_RANK": 0, "FLUX_JOB_SIZE": 2})
    assert summaries(job) == [(2, 10), (2, 10)]
