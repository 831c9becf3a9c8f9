/* For three ranks. Arguments that MPI ignores on a rank are null there. */

#include "tests/mpi/program.h"

static int out[64];
static int in[64];
static const int counts[] = {1, 2, 3};
static const int offsets[] = {0, 16, 32};

#define CALL(name, nonblocking_name, ...)                                            \
    if (nonblocking) {                                                               \
        MPI_Request request;                                                         \
        MPI_##nonblocking_name(__VA_ARGS__ __VA_OPT__(, ) MPI_COMM_WORLD, &request); \
        MPI_Wait(&request, MPI_STATUS_IGNORE);                                       \
    } else {                                                                         \
        MPI_##name(__VA_ARGS__ __VA_OPT__(, ) MPI_COMM_WORLD);                       \
    }

static void all_collectives(int in_place) {
    const int nonblocking = strcmp(getenv("FORM"), "nonblocking") == 0;
    const int is_root = rank == 1;
    MPI_Datatype at_root = is_root ? MPI_INT : MPI_DATATYPE_NULL;
    MPI_Datatype unless_in_place = in_place ? MPI_DATATYPE_NULL : MPI_INT;
    MPI_Datatype own = is_root ? unless_in_place : MPI_INT;
    const void* from = in_place ? MPI_IN_PLACE : out;
    const int* root_counts = is_root ? counts : NULL;
    const int twos[] = {2, 2, 2};
    const MPI_Datatype types[] = {MPI_SHORT, MPI_SHORT, MPI_SHORT};

    CALL(Barrier, Ibarrier)
    CALL(Bcast, Ibcast, out, 2, MPI_INT, 1)
    CALL(Scatter, Iscatter, out, 2, at_root, is_root && in_place ? MPI_IN_PLACE : in, 2, own, 1)
    CALL(Scatterv, Iscatterv, out, root_counts, offsets, at_root, is_root && in_place ? MPI_IN_PLACE : in,
         rank + 1, own, 1)
    CALL(Gather, Igather, is_root ? from : out, 2, own, in, 2, at_root, 1)
    CALL(Gatherv, Igatherv, is_root ? from : out, rank + 1, own, in, root_counts, offsets, at_root, 1)
    CALL(Reduce, Ireduce, is_root ? from : out, in, 2, MPI_INT, MPI_SUM, 1)
    CALL(Allreduce, Iallreduce, from, in, 2, MPI_INT, MPI_SUM)
    CALL(Allgather, Iallgather, from, 2, unless_in_place, in, 2, MPI_INT)
    CALL(Allgatherv, Iallgatherv, from, rank + 1, unless_in_place, in, counts, offsets, MPI_INT)
    CALL(Alltoall, Ialltoall, from, 2, unless_in_place, in, 2, MPI_INT)
    CALL(Alltoallv, Ialltoallv, from, in_place ? NULL : twos, offsets, unless_in_place, in, twos, offsets,
         MPI_INT)
    CALL(Alltoallw, Ialltoallw, from, twos, offsets, types, in, twos, offsets, types)
    CALL(Reduce_scatter, Ireduce_scatter, from, in, counts, MPI_INT, MPI_SUM)
    CALL(Reduce_scatter_block, Ireduce_scatter_block, from, in, 2, MPI_INT, MPI_SUM)
    CALL(Scan, Iscan, from, in, 2, MPI_INT, MPI_SUM)
    CALL(Exscan, Iexscan, from, in, 2, MPI_INT, MPI_SUM)
}

static void separate_buffers(void) {
    all_collectives(0);
}

static void in_place(void) {
    all_collectives(1);
}

/* Sends one message, from its first member to its last, with `tag`. */
static void use_and_free(MPI_Comm comm, int tag) {
    if (comm == MPI_COMM_NULL) return;
    int own = 0;
    int size = 0;
    MPI_Comm_rank(comm, &own);
    MPI_Comm_size(comm, &size);
    MPI_Sendrecv(out, 1, MPI_INT, own == 0 ? size - 1 : MPI_PROC_NULL, tag, in, 1, MPI_INT,
                 own == size - 1 ? 0 : MPI_PROC_NULL, tag, comm, MPI_STATUS_IGNORE);
    MPI_Comm_free(&comm);
}

static void constructors(void) {
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    use_and_free(comm, 1);
    MPI_Comm_split(MPI_COMM_WORLD, rank == 0 ? MPI_UNDEFINED : 0, -rank, &comm);
    use_and_free(comm, 2);
    MPI_Request request;
    MPI_Comm_idup(MPI_COMM_WORLD, &comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    use_and_free(comm, 3);
    MPI_Cart_create(MPI_COMM_WORLD, 1, (int[]){2}, (int[]){0}, 0, &comm);
    use_and_free(comm, 4);

    MPI_Group world;
    MPI_Group ends;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, 2, (int[]){2, 0}, &ends);
    if (rank != 1) {
        MPI_Comm_create_group(MPI_COMM_WORLD, ends, 7, &comm);
        use_and_free(comm, 5);
    }

    MPI_Comm side;
    MPI_Comm between;
    MPI_Comm_split(MPI_COMM_WORLD, rank == 0, rank, &side);
    MPI_Intercomm_create(side, 0, MPI_COMM_WORLD, rank == 0, 8, &between);
    if (rank == 0) MPI_Send(out, 1, MPI_INT, 1, 6, between);
    if (rank == 2) MPI_Recv(in, 1, MPI_INT, 0, 6, between, MPI_STATUS_IGNORE);
    MPI_Intercomm_merge(between, rank == 0, &comm);
    use_and_free(comm, 7);
}

MAIN(SCENARIO(separate_buffers), SCENARIO(in_place), SCENARIO(constructors))
