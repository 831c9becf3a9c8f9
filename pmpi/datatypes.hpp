#pragma once

// The sizes of datatypes.

#include <array>

#include "pmpi/library.hpp"

#pragma GCC visibility push(hidden)
namespace rankscope::mpi {

// A predefined type is never freed, so its size can be kept, which saves a call for each message.
struct KnownType {
    MPI_Datatype type;
    MPI_Count size;
};
inline std::array<KnownType, 128> known_types;

// Open MPI's predefined types are 512 bytes apart, and the other ABIs number theirs in the lowest bits.
inline KnownType& known_type_slot(MPI_Datatype type) {
#ifdef RANKSCOPE_ABI_OPENMPI
    return known_types[bits(type) / 512 % known_types.size()];
#else
    return known_types[bits(type) % known_types.size()];
#endif
}

// Before any other thread may call MPI. If two share a slot, the later one keeps it.
inline void learn_common_types() {
    for (MPI_Datatype type :
         {MPI_PACKED, MPI_UNSIGNED_CHAR, MPI_UNSIGNED, MPI_UNSIGNED_LONG, MPI_LONG_LONG, MPI_INT64_T,
          MPI_UINT64_T, MPI_LONG, MPI_CHAR, MPI_BYTE, MPI_FLOAT, MPI_INT, MPI_DOUBLE}) {
        KnownType& known = known_type_slot(type) = {type, 0};
        library.Type_size_x(type, &known.size);
    }
}

// Only for a type that a successful call has used. With a count of 0, even that does not make it valid.
[[gnu::always_inline]] inline uint64_t bytes(MPI_Count count, MPI_Datatype type) {
    if (const KnownType& known = known_type_slot(type); known.type == type) [[likely]]
        return static_cast<uint64_t>(count) * static_cast<uint64_t>(known.size);
    MPI_Count size = 0;
    if (count > 0) library.Type_size_x(type, &size);
    return static_cast<uint64_t>(count) * static_cast<uint64_t>(size);
}

}  // namespace rankscope::mpi
#pragma GCC visibility pop
