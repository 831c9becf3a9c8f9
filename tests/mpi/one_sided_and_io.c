#include "tests/mpi/program.h"

static void one_sided(void) {
    int* memory = NULL;
    MPI_Win window;
    MPI_Win_allocate(64 * sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window);
    if (rank == 1) MPI_Win_set_name(window, "halo");
    memset(memory, 0, 64 * sizeof(int));
    const int other = 1 - rank;

    buffer[0] = 7 + rank;
    MPI_Win_fence(0, window);
    MPI_Put(buffer, 1, MPI_INT, other, 0, 1, MPI_INT, window);
    MPI_Get(buffer + 8, 2, MPI_INT, other, 8, 2, MPI_INT, window);
    MPI_Put(buffer, 1, MPI_INT, MPI_PROC_NULL, 0, 1, MPI_INT, window);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
    REQUIRE(memory[0] == 7 + other);

    MPI_Request request;
    MPI_Win_lock(MPI_LOCK_SHARED, other, 0, window);
    MPI_Accumulate(buffer, 3, MPI_INT, other, 16, 3, MPI_INT, MPI_SUM, window);
    MPI_Win_flush(other, window);
    MPI_Fetch_and_op(NULL, buffer + 8, MPI_INT, other, 20, MPI_NO_OP, window);
    MPI_Compare_and_swap(buffer, buffer + 1, buffer + 9, MPI_INT, other, 21, window);
    MPI_Rget(buffer + 16, 5, MPI_INT, other, 24, 5, MPI_INT, window, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Win_unlock(other, window);
    MPI_Barrier(MPI_COMM_WORLD);

    MPI_Group world;
    MPI_Group peer;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, 1, &other, &peer);
    MPI_Win_post(peer, 0, window);
    MPI_Win_start(peer, 0, window);
    MPI_Put(buffer, 6, MPI_INT, other, 32, 6, MPI_INT, window);
    MPI_Win_complete(window);
    MPI_Win_wait(window);
    MPI_Win_free(&window);
}

static void files(void) {
    MPI_File file;
    MPI_Request request;
    REQUIRE(MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file) ==
            MPI_SUCCESS);
    buffer[0] = 7 + rank;
    MPI_File_write_at_all(file, 40 * rank, buffer, 10, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_iwrite_at(file, 80 + 8 * rank, buffer, 2, MPI_INT, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_File_sync(file);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_File_read_all_begin(file, buffer + 16, 3, MPI_INT);
    MPI_File_read_all_end(file, buffer + 16, MPI_STATUS_IGNORE);
    REQUIRE(buffer[16] == 7);
    MPI_File_seek(file, 64, MPI_SEEK_CUR);
    MPI_Offset position = 0;
    MPI_File_get_position(file, &position);
    REQUIRE(position == 76);
    MPI_File_read(file, buffer, 100, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) MPI_File_delete("data", MPI_INFO_NULL);
}

MAIN(SCENARIO(one_sided), SCENARIO(files))
