/* Built at -O2 without frame pointers. */

#include <mpi.h>

static int values[8];

__attribute__((noinline)) static void reduce(int count) {
    MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    __asm__ volatile(""); /* no tail call */
}

__attribute__((noinline)) static void with_an_array(int length) {
    volatile char array[length];
    for (int index = 0; index < length; ++index) array[index] = (char)index;
    reduce(3);
    (void)array[0];
}

__attribute__((noinline)) static void recurse(int depth) {
    depth > 0 ? recurse(depth - 1) : reduce(4);
    __asm__ volatile("");
}

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    for (int round = 0; round < 50; ++round) {
        reduce(1);
        reduce(2);
        with_an_array(1 + round * 16);
    }
    recurse(40);
    return MPI_Finalize();
}
