#pragma once

// MPI's start and end.

#include "pmpi/call.hpp"
#include "pmpi/open_calls.hpp"

#pragma GCC visibility push(hidden)
namespace rankscope::mpi {

void record_attempt(Call& call);
void record_start(Call& call);
void prepare_for_end(Call& call);
void record_end(Call& call);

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

}  // namespace rankscope::mpi
#pragma GCC visibility pop
