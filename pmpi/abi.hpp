#pragma once

// mpi.h, made to serve every library that has its ABI: those with other names, and newer ones.

#include <mpi.h>

#include <type_traits>

#ifdef RANKSCOPE_ABI_OPENMPI
// Open MPI's constants are the addresses of these. They are looked up at run time, so that the back end is
// linked to no library.
// clang-format off
#define RANKSCOPE_OPEN_MPI_OBJECTS(OBJECT)                                                                 \
    OBJECT(ompi_message_no_proc) OBJECT(ompi_message_null) OBJECT(ompi_request_null)                       \
    OBJECT(ompi_mpi_comm_null) OBJECT(ompi_mpi_comm_self) OBJECT(ompi_mpi_comm_world)                      \
    OBJECT(ompi_mpi_group_null) OBJECT(ompi_mpi_op_no_op) OBJECT(ompi_mpi_win_null)                        \
    OBJECT(ompi_mpi_byte) OBJECT(ompi_mpi_char) OBJECT(ompi_mpi_double) OBJECT(ompi_mpi_float)             \
    OBJECT(ompi_mpi_int) OBJECT(ompi_mpi_int64_t) OBJECT(ompi_mpi_long) OBJECT(ompi_mpi_long_long_int)     \
    OBJECT(ompi_mpi_packed) OBJECT(ompi_mpi_uint64_t) OBJECT(ompi_mpi_unsigned)                            \
    OBJECT(ompi_mpi_unsigned_char) OBJECT(ompi_mpi_unsigned_long)
// clang-format on

namespace rankscope::mpi {

struct Predefined {
#define OBJECT(name) void* name;  // NOLINT(bugprone-macro-parentheses)
    RANKSCOPE_OPEN_MPI_OBJECTS(OBJECT)
#undef OBJECT
};

[[gnu::visibility("hidden")]] inline Predefined predefined;

}  // namespace rankscope::mpi

#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, name) static_cast<type>(::rankscope::mpi::predefined.name)
#endif

// A program that uses only sessions has no other way to start, so these are traced even if the header is
// older than they are.
#ifndef MPI_SESSION_NULL
using MPI_Session = std::conditional_t<std::is_pointer_v<MPI_Comm>, void*, int>;
extern "C" {
int PMPI_Session_init(MPI_Info, MPI_Errhandler, MPI_Session*);
int PMPI_Session_finalize(MPI_Session*);
int PMPI_Group_from_session_pset(MPI_Session, const char*, MPI_Group*);
int PMPI_Comm_create_from_group(MPI_Group, const char*, MPI_Info, MPI_Errhandler, MPI_Comm*);
int PMPI_Intercomm_create_from_groups(MPI_Group, int, MPI_Group, int, const char*, MPI_Info, MPI_Errhandler,
                                      MPI_Comm*);
}
#endif
