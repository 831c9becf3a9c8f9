#pragma once

// MPI's start and end: by MPI_Init and MPI_Finalize, or by the first session to open and the last to close.

#include "pmpi/call.hpp"
#include "pmpi/open_calls.hpp"
#include "pmpi/world.hpp"

#pragma GCC visibility push(hidden)
namespace rankscope::mpi {

void record_attempt(Call& call);
void record_start(Call& call);
void prepare_for_end(Call& call);
void record_end(Call& call);
void record_session_start(Call& call, MPI_Session session);
void record_session_end(Call& call);
bool has_started();

inline constexpr auto init = [](Call& call, auto real, auto... arguments) {
    call.thread().become_master();
    record_attempt(call);
    const int result = real(arguments...);
    if (result == MPI_SUCCESS) record_start(call);
    return result;
};

inline constexpr auto finalize = [](Call& call, auto real) {
    call.awaits_all_of(MPI_COMM_WORLD);
    call.thread().off_the_hot_path([&] { define_omissions(call.thread().process().journal()); });
    prepare_for_end(call);
    const int result = real();
    if (result == MPI_SUCCESS) record_end(call);
    return result;
};

inline constexpr auto init_session = [](Call& call, auto real, MPI_Info info, MPI_Errhandler handler,
                                        MPI_Session* session) {
    if (!has_started()) call.thread().become_master();
    record_attempt(call);
    const int result = real(info, handler, session);
    if (result == MPI_SUCCESS) record_session_start(call, *session);
    return result;
};

inline constexpr auto finalize_session = [](Call& call, auto real, MPI_Session* session) {
    if (session != nullptr) call.thread().off_the_hot_path([&] { world::remove_session(*session); });
    const int result = real(session);
    if (result == MPI_SUCCESS) record_session_end(call);
    return result;
};

}  // namespace rankscope::mpi
#pragma GCC visibility pop
