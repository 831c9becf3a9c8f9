#pragma once

// Neighbourhood collectives. OTF2 has no operation for them, so they are regions with attributes.

#include "pmpi/collectives.hpp"
#include "pmpi/topology.hpp"

#pragma GCC visibility push(hidden)
namespace rankscope::mpi {
namespace neighbours {

using volume::Volume;

// Sums `sent(index)` over the destinations and `received(index)` over the sources. The neighbours beyond
// the edges of a grid have their places in the arrays, but move nothing.
Volume sum(MPI_Comm comm, auto sent, auto received) {
    const auto [topology, sources, destinations] = topology::degrees_of(comm);
    Volume total;
    for (int index = 0; index < std::max(sources, destinations); ++index) {
        int sides[2] = {0, 0};
        if (topology == MPI_CART) library.Cart_shift(comm, index / 2, 1, &sides[0], &sides[1]);
        if (sides[index % 2] == MPI_PROC_NULL) continue;
        if (index < destinations) total.sent += sent(index);
        if (index < sources) total.received += received(index);
    }
    return total;
}

// Each of a side's count and type is one for all neighbours, or an array.
inline constexpr auto blocks = [](auto counts, auto types) {
    return [=](int index) {
        MPI_Datatype type{};
        if constexpr (std::is_same_v<decltype(types), MPI_Datatype>) {
            type = types;
        } else {
            type = types[index];
        }
        if constexpr (std::is_pointer_v<decltype(counts)>) {
            return bytes(counts[index], type);
        } else {
            return bytes(counts, type);
        }
    };
};

inline constexpr auto equal_blocks = [](const void*, auto out_count, MPI_Datatype out_type, void*,
                                        auto in_count, MPI_Datatype in_type, MPI_Comm comm, auto...) {
    return sum(comm, blocks(out_count, out_type), blocks(in_count, in_type));
};

inline constexpr auto gather_v = [](const void* out, auto out_count, MPI_Datatype out_type, void* in,
                                    auto in_counts, auto, MPI_Datatype in_type, MPI_Comm comm, auto...) {
    return equal_blocks(out, out_count, out_type, in, in_counts, in_type, comm);
};

inline constexpr auto all_to_all = [](const void*, auto out_counts, auto, auto out_types, void*,
                                      auto in_counts, auto, auto in_types, MPI_Comm comm, auto...) {
    return sum(comm, blocks(out_counts, out_types), blocks(in_counts, in_types));
};

template <const auto& measure>
inline constexpr auto exchange = [](Call& call, auto real, auto... arguments) {
    const int result = real(arguments...);
    if (result != MPI_SUCCESS) return result;
    call.returned();
    const Volume moved = measure(arguments...);
    call.record(journal::NeighboursExchanged{moved.sent, moved.received});
    return result;
};

template <const auto& measure>
inline constexpr auto blocking = [](Call& call, auto real, auto... arguments) {
    const int result = exchange<measure>(call, real, arguments...);
    if (result == MPI_SUCCESS) topology::record_neighbours(call, from_end<0>(arguments...));
    return result;
};

template <const auto& measure>
inline constexpr auto nonblocking = [](Call& call, auto real, auto... arguments) {
    const int result = exchange<measure>(call, real, arguments...);
    if (result == MPI_SUCCESS) record_nothing_posted(call, *from_end<0>(arguments...));
    return result;
};

template <const auto& measure>
inline constexpr auto persistent = [](Call& call, auto real, auto... arguments) {
    const int result = real(arguments...);
    if (result != MPI_SUCCESS) return result;
    const Volume moved = measure(arguments...);
    call.record_request(journal::RequestPrepared{call.returned(),
                                                 handle(*from_end<0>(arguments...)),
                                                 journal::RequestPrepared::neighbourhood,
                                                 {0, journal::no_communicator, 0, moved.sent, moved.received},
                                                 0,
                                                 0});
    return result;
};

}  // namespace neighbours

}  // namespace rankscope::mpi
#pragma GCC visibility pop
