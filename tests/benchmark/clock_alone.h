#pragma once

/* With CLOCK_ALONE, the operations read the clock wherever a tracer must, and record nothing. */

#include <mpi.h>
#include <time.h>

static inline void read_clock(void) {
#if defined(CLOCK_ALONE) && defined(__x86_64__)
    __asm__ volatile("rdtsc" : : : "rax", "rdx");
#elif defined(CLOCK_ALONE)
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
#endif
}

#ifdef CLOCK_ALONE
#define TIMED(call) (read_clock(), call, read_clock())
#define MPI_Allreduce(...) TIMED(MPI_Allreduce(__VA_ARGS__))
#define MPI_Irecv(...) TIMED(MPI_Irecv(__VA_ARGS__))
#define MPI_Isend(...) TIMED(MPI_Isend(__VA_ARGS__))
#define MPI_Recv(...) TIMED(MPI_Recv(__VA_ARGS__))
#define MPI_Send(...) TIMED(MPI_Send(__VA_ARGS__))
#define MPI_Waitall(...) TIMED(MPI_Waitall(__VA_ARGS__))
#define MPI_Iprobe(...) (read_clock(), MPI_Iprobe(__VA_ARGS__))
#define MPI_Test(...) (read_clock(), MPI_Test(__VA_ARGS__))
#endif
