#pragma once

// How many bytes a collective moves, counted as transfers between pairs of ranks. The transfer to oneself
// counts, unless the call is in place. Each function takes the communicator and then the call's arguments,
// and reads only those that MPI reads on this rank.

#include <otf2/OTF2_Events.h>

#include "pmpi/communicators.hpp"
#include "pmpi/datatypes.hpp"

#pragma GCC visibility push(hidden)
namespace rankscope::mpi::volume {

struct Volume {
    uint64_t sent = 0;
    uint64_t received = 0;
    int32_t root = static_cast<int32_t>(OTF2_COLLECTIVE_ROOT_NONE);

    Volume reversed() const { return {received, sent, root}; }
};

// Sums `block(peer)` over the first `count` ranks, but for one's own if the call is in place.
uint64_t sum(const Communicator& comm, int count, const void* buffer, auto block) {
    uint64_t total = 0;
    for (int peer = 0; peer < count; ++peer) {
        if (buffer != MPI_IN_PLACE || peer != comm.rank) total += block(peer);
    }
    return total;
}

uint64_t sum(const Communicator& comm, int count, const void* buffer, const auto* counts, MPI_Datatype type) {
    return bytes(static_cast<MPI_Count>(sum(comm, count, buffer, [&](int peer) { return counts[peer]; })),
                 type);
}

inline uint64_t partners(int count, const void* buffer) {
    return static_cast<uint64_t>(count - (buffer == MPI_IN_PLACE ? 1 : 0));
}

// `buffer` is the one that the root may give as MPI_IN_PLACE.
Volume from_root(const Communicator& comm, int root, const void* buffer, auto all_blocks, auto own_block) {
    if (comm.is_inter() && root == MPI_ROOT)
        return {all_blocks(), 0, static_cast<int32_t>(OTF2_COLLECTIVE_ROOT_SELF)};
    if (comm.is_inter() && root == MPI_PROC_NULL)
        return {0, 0, static_cast<int32_t>(OTF2_COLLECTIVE_ROOT_THIS_GROUP)};
    if (comm.is_inter() || root != comm.rank) return {0, own_block(), root};
    return {all_blocks(), buffer == MPI_IN_PLACE ? 0 : own_block(), root};
}

inline constexpr auto none = [](const Communicator&, auto...) { return Volume{}; };

inline constexpr auto scatter = [](const Communicator& comm, const void*, auto out_count,
                                   MPI_Datatype out_type, const void* in, auto in_count, MPI_Datatype in_type,
                                   int root, auto...) {
    return from_root(
        comm, root, in, [&] { return partners(comm.peers, in) * bytes(out_count, out_type); },
        [&] { return bytes(in_count, in_type); });
};

inline constexpr auto scatter_v = [](const Communicator& comm, const void*, const auto* out_counts,
                                     const auto*, MPI_Datatype out_type, const void* in, auto in_count,
                                     MPI_Datatype in_type, int root, auto...) {
    return from_root(
        comm, root, in, [&] { return sum(comm, comm.peers, in, out_counts, out_type); },
        [&] { return bytes(in_count, in_type); });
};

inline constexpr auto broadcast = [](const Communicator& comm, void*, auto count, MPI_Datatype type, int root,
                                     auto...) {
    return scatter(comm, nullptr, count, type, nullptr, count, type, root);
};

inline constexpr auto gather = [](const Communicator& comm, const void* out, auto out_count,
                                  MPI_Datatype out_type, void* in, auto in_count, MPI_Datatype in_type,
                                  int root, auto...) {
    return scatter(comm, in, in_count, in_type, out, out_count, out_type, root).reversed();
};

inline constexpr auto gather_v = [](const Communicator& comm, const void* out, auto out_count,
                                    MPI_Datatype out_type, void* in, const auto* in_counts,
                                    const auto* offsets, MPI_Datatype in_type, int root, auto...) {
    return scatter_v(comm, in, in_counts, offsets, in_type, out, out_count, out_type, root).reversed();
};

inline constexpr auto reduce = [](const Communicator& comm, const void* out, void* in, auto count,
                                  MPI_Datatype type, MPI_Op, int root,
                                  auto...) { return gather(comm, out, count, type, in, count, type, root); };

inline constexpr auto all_reduce = [](const Communicator& comm, const void* out, void*, auto count,
                                      MPI_Datatype type, auto...) {
    const uint64_t total = partners(comm.peers, out) * bytes(count, type);
    return Volume{total, total};
};

inline constexpr auto all_to_all = [](const Communicator& comm, const void* out, auto out_count,
                                      MPI_Datatype out_type, void*, auto in_count, MPI_Datatype in_type,
                                      auto...) {
    const uint64_t received = partners(comm.peers, out) * bytes(in_count, in_type);
    return Volume{out == MPI_IN_PLACE ? received : comm.peers * bytes(out_count, out_type), received};
};

inline constexpr auto all_gather_v = [](const Communicator& comm, const void* out, auto out_count,
                                        MPI_Datatype out_type, void*, const auto* in_counts, const auto*,
                                        MPI_Datatype in_type, auto...) {
    const uint64_t own =
        out == MPI_IN_PLACE ? bytes(in_counts[comm.rank], in_type) : bytes(out_count, out_type);
    return Volume{partners(comm.peers, out) * own, sum(comm, comm.peers, out, in_counts, in_type)};
};

inline constexpr auto all_to_all_v = [](const Communicator& comm, const void* out, const auto* out_counts,
                                        const auto*, MPI_Datatype out_type, void*, const auto* in_counts,
                                        const auto*, MPI_Datatype in_type, auto...) {
    const uint64_t received = sum(comm, comm.peers, out, in_counts, in_type);
    return Volume{out == MPI_IN_PLACE ? received : sum(comm, comm.peers, out, out_counts, out_type),
                  received};
};

inline constexpr auto all_to_all_w = [](const Communicator& comm, const void* out, const auto* out_counts,
                                        const auto*, const MPI_Datatype* out_types, void*,
                                        const auto* in_counts, const auto*, const MPI_Datatype* in_types,
                                        auto...) {
    auto total = [&](const auto* counts, const MPI_Datatype* types) {
        return sum(comm, comm.peers, out, [&](int peer) { return bytes(counts[peer], types[peer]); });
    };
    const uint64_t received = total(in_counts, in_types);
    return Volume{out == MPI_IN_PLACE ? received : total(out_counts, out_types), received};
};

inline constexpr auto reduce_scatter = [](const Communicator& comm, const void* out, void*,
                                          const auto* counts, MPI_Datatype type, auto...) {
    return Volume{sum(comm, comm.size, out, counts, type),
                  partners(comm.peers, out) * bytes(counts[comm.rank], type)};
};

inline constexpr auto reduce_scatter_block = [](const Communicator& comm, const void* out, void*, auto count,
                                                MPI_Datatype type, auto...) {
    const uint64_t total = partners(comm.size, out) * bytes(count, type);
    return Volume{total, total};
};

inline constexpr auto scan = [](const Communicator& comm, const void* out, void*, auto count,
                                MPI_Datatype type, auto...) {
    const uint64_t block = bytes(count, type);
    return Volume{partners(comm.size - comm.rank, out) * block, partners(comm.rank + 1, out) * block};
};

inline constexpr auto exclusive_scan = [](const Communicator& comm, const void*, void* in, auto count,
                                          MPI_Datatype type,
                                          auto...) { return scan(comm, MPI_IN_PLACE, in, count, type); };

}  // namespace rankscope::mpi::volume
#pragma GCC visibility pop
