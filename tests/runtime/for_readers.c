/* A hybrid program with what other readers of the archive are particular about. */

#include <mpi.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "tests/support/scenarios.h"

/* As codes do that count their own messages. */
__attribute__((noinline)) int MPI_Send(const void* buffer, int count, MPI_Datatype type, int destination,
                                       int tag, MPI_Comm comm) {
    const int result = PMPI_Send(buffer, count, type, destination, tag, comm);
    __asm__ volatile("");
    return result;
}

static void touch_pages(size_t count) {
    char* pages = mmap(NULL, count * 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(pages != MAP_FAILED);
    madvise(pages, count * 4096, MADV_NOHUGEPAGE);
    for (size_t page = 0; page < count; ++page) pages[page * 4096] = 1;
}

int main(void) {
    int level;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
    MPI_Send(&level, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);

    static omp_lock_t locks[2000];
    for (int lock = 0; lock < 2000; ++lock) omp_init_lock(&locks[lock]);
#pragma omp parallel num_threads(3)
    for (int lock = 0; lock < 2000; ++lock) {
        omp_set_lock(&locks[lock]);
        omp_unset_lock(&locks[lock]);
    }

#pragma omp parallel num_threads(3)
#pragma omp single
    {
        touch_pages(3000);
#pragma omp task
        __asm__ volatile("");
#pragma omp taskwait
    }
    MPI_Finalize();
    touch_pages(5000);
    return 0;
}
