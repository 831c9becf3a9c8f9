#pragma once

// The calls that make and free communicators.

#include "pmpi/collectives.hpp"

#pragma GCC visibility push(hidden)
namespace rankscope::mpi {

// Returns the new communicator's id.
inline uint32_t define(Call& call, MPI_Comm made, journal::Origin origin, uint32_t parent, int tag = 0) {
    call.returned();
    uint32_t id = journal::no_communicator;
    if (made == MPI_COMM_NULL) return id;
    call.thread().off_the_hot_path(
        [&] { id = communicators::add(call.thread().process().journal(), made, origin, parent, tag); });
    return id;
}

inline uint32_t define_duplicate(Call& call, MPI_Comm made, const Communicator& original) {
    call.returned();
    uint32_t id = journal::no_communicator;
    call.thread().off_the_hot_path(
        [&] { id = communicators::add_duplicate(call.thread().process().journal(), made, original); });
    return id;
}

inline void record_creation(Call& call, uint32_t over, uint32_t made) {
    call.record(journal::CommunicatorsChanged{call.returned(), true, over, made, journal::no_communicator});
}

inline const Communicator& await_all_of(Call& call, MPI_Comm comm) {
    const Communicator& communicator = communicators::find(comm);
    call.awaits(communicator, journal::Awaited::everyone);
    return communicator;
}

inline constexpr auto duplicate = [](Call& call, auto real, MPI_Comm comm, auto... rest) {
    const Communicator& parent = await_all_of(call, comm);
    const int result = real(comm, rest...);
    if (result == MPI_SUCCESS)
        record_creation(call, parent.id, define_duplicate(call, *from_end<0>(rest...), parent));
    return result;
};

inline constexpr auto post_duplicate = [](Call& call, auto real, MPI_Comm comm, auto... rest) {
    const int result = real(comm, rest...);
    if (result != MPI_SUCCESS) return result;
    const Communicator& parent = communicators::find(comm);
    const uint32_t made = define_duplicate(call, *from_end<1>(rest...), parent);
    call.record_request(
        journal::CollectivePosted{call.returned(), handle(*from_end<0>(rest...)),
                                  collective<volume::none>(OTF2_COLLECTIVE_OP_CREATE_HANDLE, parent), made});
    return result;
};

// For a call that is collective on its first argument, and gives the new communicator in its last.
inline constexpr auto derive = [](Call& call, auto real, MPI_Comm comm, auto... rest) {
    const uint32_t parent = await_all_of(call, comm).id;
    const int result = real(comm, rest...);
    if (result == MPI_SUCCESS) {
        record_creation(call, parent,
                        define(call, *from_end<0>(rest...), journal::Origin::collective_on_parent, parent));
    }
    return result;
};

inline constexpr auto create_from_group = [](Call& call, auto real, MPI_Comm comm, MPI_Group group, int tag,
                                             MPI_Comm* made) {
    const int result = real(comm, group, tag, made);
    if (result != MPI_SUCCESS) return result;
    const uint32_t id =
        define(call, *made, journal::Origin::collective_on_members, communicators::find(comm).id, tag);
    record_creation(call, id, id);
    return result;
};

// Its two sides have no parent in common, and only their leaders' tags need agree.
inline constexpr auto create_intercommunicator = [](Call& call, auto real, auto... arguments) {
    const int result = real(arguments...);
    if (result != MPI_SUCCESS) return result;
    const uint32_t id = define(call, *from_end<0>(arguments...), journal::Origin::collective_on_members,
                               journal::no_communicator);
    record_creation(call, id, id);
    return result;
};

inline constexpr auto free_communicator = [](Call& call, auto real, MPI_Comm* comm) {
    MPI_Comm freed = comm != nullptr ? *comm : MPI_COMM_NULL;
    const uint32_t id = communicators::find(freed).id;
    const int result = real(comm);
    if (result != MPI_SUCCESS) return result;
    call.record(journal::CommunicatorsChanged{call.returned(), false, id, id, journal::no_communicator});
    call.thread().off_the_hot_path([&] { communicators::remove(freed, id); });
    return result;
};

}  // namespace rankscope::mpi
#pragma GCC visibility pop
