#include <signal.h>
#include <sys/mman.h>

#include "tests/mpi/program.h"

static MPI_Request pending[2];
static int flag;

static void post(void) {
    for (int tag = 0; tag < 2; ++tag)
        MPI_Irecv(buffer + tag, 1, MPI_INT, 0, tag, MPI_COMM_SELF, &pending[tag]);
}

static void finish(void) {
    for (int tag = 0; tag < 2; ++tag) MPI_Send(buffer + 8, 1, MPI_INT, 0, tag, MPI_COMM_SELF);
    for (flag = 0; !flag;) MPI_Testall(2, pending, &flag, MPI_STATUSES_IGNORE);
}

static void spin(void) {
    post();
    const double seconds = atof(getenv("SECONDS_TO_SPIN"));
    long rounds = 0;
    for (const double end = MPI_Wtime() + seconds; MPI_Wtime() < end; ++rounds) {
        MPI_Test(&pending[0], &flag, MPI_STATUS_IGNORE);
        MPI_Test(&pending[1], &flag, MPI_STATUS_IGNORE);
        MPI_Iprobe(0, 9, MPI_COMM_SELF, &flag, MPI_STATUS_IGNORE);
    }
    finish();
    printf("%ld\n", rounds);
}

/* Between bursts of polls it computes, and touches a fresh page. It prints the seconds of that work. */
static void work_between(void) {
    enum { rounds = 200, stride = 65536 };
    char* pages = mmap(NULL, rounds * stride, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(pages, rounds * stride, MADV_NOHUGEPAGE);
    post();
    double worked = 0;
    for (int round = 0; round < rounds; ++round) {
        for (int poll = 0; poll < 50; ++poll) MPI_Test(&pending[0], &flag, MPI_STATUS_IGNORE);
        const double start = MPI_Wtime();
        pages[round * stride] = 1;
        work(0.001);
        worked += MPI_Wtime() - start;
    }
    finish();
    printf("%f\n", worked);
}

static void killed(void) {
    for (int poll = 0; poll < 12345; ++poll) MPI_Iprobe(0, 9, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
    raise(SIGKILL);
}

MAIN(SCENARIO(spin), SCENARIO(work_between), SCENARIO(killed))
