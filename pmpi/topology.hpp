#pragma once

// Who a rank's neighbours are in a communicator's grid or graph.

#include "pmpi/call.hpp"

#pragma GCC visibility push(hidden)
namespace rankscope::mpi::topology {

struct Degrees {
    int topology = MPI_UNDEFINED;
    // In a grid, with the places beyond its edges.
    int sources = 0;
    int destinations = 0;
};
Degrees degrees_of(MPI_Comm comm);

// After each blocking neighbourhood collective, whether it is recorded or not.
void record_neighbours(Call& call, MPI_Comm comm);

}  // namespace rankscope::mpi::topology
#pragma GCC visibility pop
