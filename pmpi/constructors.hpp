#pragma once

// The calls that make and free communicators.

#include "pmpi/collectives.hpp"

#pragma GCC visibility push(hidden)
namespace rankscope::mpi {

// Returns the new communicator's id.
inline uint32_t define(Call& call, MPI_Comm made, journal::Origin origin, uint32_t parent, int tag = 0) {
    if (made == MPI_COMM_NULL) return journal::no_communicator;
    return call.define([&](journal::JournalWriter& journal) {
        return communicators::add(journal, made, origin, parent, tag);
    });
}

inline uint32_t define_duplicate(Call& call, MPI_Comm made, const Communicator& original) {
    return call.define([&](journal::JournalWriter& journal) {
        return communicators::add_duplicate(journal, made, original);
    });
}

inline void record_creation(Call& call, const Communicator& over, uint32_t made) {
    count_collective(call, over);
    call.record(
        journal::CommunicatorsChanged{call.returned(), true, over.id, made, journal::no_communicator});
}

inline constexpr auto duplicate = [](Call& call, auto real, MPI_Comm comm, auto... rest) {
    const Communicator& parent = call.awaits_all_of(comm);
    const int result = real(comm, rest...);
    if (result == MPI_SUCCESS)
        record_creation(call, parent, define_duplicate(call, *from_end<0>(rest...), parent));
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
    const Communicator& parent = call.awaits_all_of(comm);
    const int result = real(comm, rest...);
    if (result == MPI_SUCCESS) {
        record_creation(
            call, parent,
            define(call, *from_end<0>(rest...), journal::Origin::collective_on_parent, parent.id));
    }
    return result;
};

inline constexpr auto create_from_group = [](Call& call, auto real, MPI_Comm comm, MPI_Group group, int tag,
                                             MPI_Comm* made) {
    const int result = real(comm, group, tag, made);
    if (result != MPI_SUCCESS) return result;
    const uint32_t id =
        define(call, *made, journal::Origin::collective_on_members, communicators::find(comm).id, tag);
    record_creation(call, communicators::find(*made), id);
    return result;
};

// Its members have no parent in common, and not all of them need give the same tag.
inline constexpr auto create_without_parent = [](Call& call, auto real, auto... arguments) {
    const int result = real(arguments...);
    if (result != MPI_SUCCESS) return result;
    const uint32_t id = define(call, *from_end<0>(arguments...), journal::Origin::collective_on_members,
                               journal::no_communicator);
    record_creation(call, communicators::find(*from_end<0>(arguments...)), id);
    return result;
};

// Frees a communicator, window or file, and calls `record` with its id.
template <typename Object>
int release(Call& call, auto real, Object* object, auto record) {
    const Object freed = object != nullptr ? *object : Object();
    const uint32_t id = communicators::find(freed).id;
    const int result = real(object);
    if (result != MPI_SUCCESS) return result;
    record(id);
    call.thread().off_the_hot_path([&] { communicators::remove(bits(freed), id); });
    return result;
}

inline constexpr auto free_communicator = [](Call& call, auto real, MPI_Comm* comm) {
    return release(call, real, comm, [&](uint32_t id) {
        call.record(journal::CommunicatorsChanged{call.returned(), false, id, id, journal::no_communicator});
    });
};

inline void define_name(Call& call, bool is_window, uint32_t id, const char* name) {
    call.thread().off_the_hot_path([&] {
        call.thread().process().journal().define(journal::NameDefinition{is_window, id, name});
    });
}

template <bool is_window>
inline constexpr auto set_name = [](Call& call, auto real, auto object, const char* name) {
    const int result = real(object, name);
    if (result != MPI_SUCCESS) return result;
    define_name(call, is_window, communicators::find(object).id, name);
    return result;
};

}  // namespace rankscope::mpi
#pragma GCC visibility pop
