// One wrapper, called from two places. Rank 1 has more work before the second only.

#include <mpi.h>

namespace {

volatile double sink;

[[gnu::noinline]] void global_sum() {
    double value = 1;
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    sink = value;
}

[[gnu::noinline]] void even_work() {
    for (int step = 0; step < 1'000'000; ++step) sink = sink + 1;
}

[[gnu::noinline]] void uneven_work(long steps) {
    for (long step = 0; step < steps; ++step) sink = sink * 0.5 + 1;
}

}  // namespace

int main(int argc, char** argv) {
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int round = 0; round < 20; ++round) {
        even_work();
        global_sum();  // balanced
        uneven_work(rank == 1 ? 12'000'000 : 1000);
        global_sum();  // after the imbalance
    }
    return MPI_Finalize();
}
