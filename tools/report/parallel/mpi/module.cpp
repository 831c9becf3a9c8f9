// Built once for each ABI, from its header alone. The library has been loaded before this is.

#include <mpi.h>

#include "tools/report/parallel/mpi/interface.hpp"

extern "C" [[gnu::visibility("default")]] const rankscope::report::MpiCalls rankscope_mpi_calls;

constexpr rankscope::report::MpiCalls rankscope_mpi_calls = {
    [](int* process, int* processes) {
        int level = 0;
        PMPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &level);
        PMPI_Comm_rank(MPI_COMM_WORLD, process);
        PMPI_Comm_size(MPI_COMM_WORLD, processes);
    },
    [] { PMPI_Finalize(); },
    [](const void* sent, void* received, int size) {
        PMPI_Alltoall(sent, size, MPI_BYTE, received, size, MPI_BYTE, MPI_COMM_WORLD);
    },
    [](const void* sent, const int* sent_sizes, const int* sent_offsets, void* received,
       const int* received_sizes, const int* received_offsets) {
        PMPI_Alltoallv(sent, sent_sizes, sent_offsets, MPI_BYTE, received, received_sizes, received_offsets,
                       MPI_BYTE, MPI_COMM_WORLD);
    }};
