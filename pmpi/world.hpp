#pragma once

// The job's processes, by which a trace names all ranks: MPI_COMM_WORLD, or a session's process set
// mpi://WORLD, which has the same order. Asking for either is a local operation.

#include <vector>

#include "pmpi/library.hpp"

#pragma GCC visibility push(hidden)
namespace rankscope::mpi::world {

// From MPI_Init to MPI_Finalize.
void set_communicator_exists(bool exists);
void add_session(MPI_Session session);
void remove_session(MPI_Session session);

// Whether there is the communicator, or a session.
bool is_open();

struct Place {
    int rank = 0;
    int size = 0;  // 0 if the world is not open
};
Place own_place();

// Empty if a member is not in the world.
std::vector<int> ranks_of(MPI_Group group);
// The same for the group that `query` gives of a communicator.
std::vector<int> ranks_of(MPI_Comm comm, decltype(Library::Comm_group) query);

}  // namespace rankscope::mpi::world
#pragma GCC visibility pop
