#pragma once

// The back end's own use of the MPI library. None of it communicates.

#include <algorithm>
#include <cstdint>

#include "pmpi/abi.hpp"
#include "writers/journal/codec/codec.hpp"

namespace rankscope::mpi {

// Called by name, these would land in the shim.
// clang-format off
#define RANKSCOPE_MPI_QUERIES(QUERY)                                                                     \
    QUERY(Type_size_x) QUERY(Comm_rank) QUERY(Comm_size) QUERY(Comm_group) QUERY(Comm_remote_group)      \
    QUERY(Comm_test_inter) QUERY(Group_rank) QUERY(Group_size) QUERY(Group_translate_ranks)              \
    QUERY(Group_free) QUERY(Get_library_version) QUERY(Error_class) QUERY(Request_get_status)            \
    QUERY(Get_elements_x) QUERY(Test_cancelled) QUERY(Topo_test) QUERY(Cartdim_get) QUERY(Cart_shift)    \
    QUERY(Graph_neighbors_count) QUERY(Dist_graph_neighbors_count)
// A library may have no files, sessions or graphs. These are called only after others of their kind.
#define RANKSCOPE_OPTIONAL_MPI_QUERIES(QUERY)                                                            \
    QUERY(File_get_position) QUERY(Group_from_session_pset) QUERY(Graph_neighbors) QUERY(Dist_graph_neighbors)
// clang-format on

struct Library {
#define QUERY(name) decltype(&::PMPI_##name) name;  // NOLINT(bugprone-macro-parentheses)
    RANKSCOPE_MPI_QUERIES(QUERY)
    RANKSCOPE_OPTIONAL_MPI_QUERIES(QUERY)
#undef QUERY
};

[[gnu::visibility("hidden")]] inline Library library;

inline int error_class(int code) {
    int found = code;
    if (code != MPI_SUCCESS) library.Error_class(code, &found);
    return found;
}

// Where the ABI fixes all of the status, reading it directly saves two calls for each message.
#if defined(RANKSCOPE_ABI_OPENMPI)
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
#elif defined(RANKSCOPE_ABI_MPICH)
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
inline uint64_t bytes(const MPI_Status& status) {
    MPI_Count count = 0;
    library.Get_elements_x(&status, MPI_BYTE, &count);
    return static_cast<uint64_t>(std::max<MPI_Count>(count, 0));
}
inline bool was_cancelled(const MPI_Status& status) {
    int cancelled = 0;
    library.Test_cancelled(&status, &cancelled);
    return cancelled != 0;
}
inline void clear_size(MPI_Status& status) {
    status = {};
}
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

// Handles are pointers in some ABIs and integers in others.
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
