#pragma once

// The back end's own use of the MPI library. None of it communicates.

#include <mpi.h>

#include <algorithm>
#include <cstdint>

#include "writers/journal/codec/codec.hpp"

namespace rankscope::mpi {

// Called by name, these would land in the shim.
// clang-format off
#define RANKSCOPE_MPI_QUERIES(QUERY)                                                                     \
    QUERY(Type_size_x) QUERY(Comm_rank) QUERY(Comm_size) QUERY(Comm_group) QUERY(Comm_remote_group)      \
    QUERY(Comm_test_inter) QUERY(Group_size) QUERY(Group_translate_ranks) QUERY(Group_free)              \
    QUERY(Get_library_version) QUERY(Error_class) QUERY(Request_get_status) QUERY(File_get_position)     \
    QUERY(Topo_test) QUERY(Cartdim_get) QUERY(Cart_shift) QUERY(Graph_neighbors_count)                   \
    QUERY(Dist_graph_neighbors_count)
// clang-format on

struct Library {
#define QUERY(name) decltype(&::PMPI_##name) name;  // NOLINT(bugprone-macro-parentheses)
    RANKSCOPE_MPI_QUERIES(QUERY)
#undef QUERY
};

[[gnu::visibility("hidden")]] inline Library library;

inline int error_class(int code) {
    int found = code;
    if (code != MPI_SUCCESS) library.Error_class(code, &found);
    return found;
}

// The status is part of each library's ABI. Reading it directly saves two calls for each message.
#if defined(OPEN_MPI)
inline uint64_t bytes(const MPI_Status& status) {
    return status._ucount;
}
inline bool was_cancelled(const MPI_Status& status) {
    return status._cancelled != 0;
}
// Not every kind of request fills these in.
inline void clear_size(MPI_Status& status) {
    status._ucount = status._cancelled = 0;
}
#elif defined(MPICH_VERSION)
inline uint64_t bytes(const MPI_Status& status) {
    return uint64_t{static_cast<uint32_t>(status.count_hi_and_cancelled) >> 1} << 32 |
           static_cast<uint32_t>(status.count_lo);
}
inline bool was_cancelled(const MPI_Status& status) {
    return (status.count_hi_and_cancelled & 1) != 0;
}
inline void clear_size(MPI_Status& status) {
    status.count_lo = status.count_hi_and_cancelled = 0;
}
#else
#error "This MPI has neither Open MPI's ABI nor MPICH's"
#endif

// Only the status knows the true source, tag and size, so one is supplied if the caller ignores it.
class Status {
public:
    explicit Status(MPI_Status* given) : status_(given != MPI_STATUS_IGNORE ? given : &own_) {}
    Status(const Status&) = delete;
    MPI_Status* get() const { return status_; }

private:
    MPI_Status own_{};
    MPI_Status* status_;
};

// Handles are pointers in one library and integers in the other.
template <typename Object>
uint64_t bits(Object object) {
    if constexpr (std::is_pointer_v<Object>) {
        return reinterpret_cast<uintptr_t>(object);
    } else {
        return static_cast<uint32_t>(object);
    }
}

template <typename Object>
journal::Handle handle(Object object) {
    return {bits(object)};
}

}  // namespace rankscope::mpi
