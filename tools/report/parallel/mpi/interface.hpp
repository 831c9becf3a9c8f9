#pragma once

namespace rankscope::report {

// What the report needs of MPI. It is in a module for each ABI, so that the program itself needs no MPI.
struct MpiCalls {
    void (*start)(int* process, int* processes);
    void (*finish)();
    // On MPI_COMM_WORLD, and in bytes.
    void (*all_to_all)(const void* sent, void* received, int size);
    void (*all_to_all_v)(const void* sent, const int* sent_sizes, const int* sent_offsets, void* received,
                         const int* received_sizes, const int* received_offsets);
};

inline constexpr char mpi_calls_symbol[] = "rankscope_mpi_calls";

}  // namespace rankscope::report
