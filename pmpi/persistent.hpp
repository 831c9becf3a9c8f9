#pragma once

// Persistent and partitioned messages, and the starts of all persistent requests.

#include "pmpi/completion.hpp"
#include "pmpi/point_to_point.hpp"

#pragma GCC visibility push(hidden)
namespace rankscope::mpi {

using Prepared = journal::RequestPrepared;

inline void record_prepared(Call& call, Prepared::Action action, MPI_Count count, MPI_Datatype type, int peer,
                            int tag, MPI_Comm comm, MPI_Request request) {
    call.record_request(Prepared{call.returned(),
                                 handle(request),
                                 peer == MPI_PROC_NULL ? Prepared::nothing : action,
                                 {0, communicators::find(comm).id, 0, bytes(count, type), 0},
                                 awaited_source(peer),
                                 tag});
}

template <Prepared::Action action>
inline constexpr auto prepare_message = [](Call& call, auto real, auto buffer, auto count, MPI_Datatype type,
                                           int peer, int tag, MPI_Comm comm, MPI_Request* request) {
    const int result = real(buffer, count, type, peer, tag, comm, request);
    if (result == MPI_SUCCESS) record_prepared(call, action, count, type, peer, tag, comm, *request);
    return result;
};

// All partitions together are one message.
template <Prepared::Action action>
inline constexpr auto prepare_partitions = [](Call& call, auto real, auto buffer, int partitions,
                                              MPI_Count count, MPI_Datatype type, int peer, int tag,
                                              MPI_Comm comm, MPI_Info info, MPI_Request* request) {
    const int result = real(buffer, partitions, count, type, peer, tag, comm, info, request);
    if (result == MPI_SUCCESS)
        record_prepared(call, action, partitions * count, type, peer, tag, comm, *request);
    return result;
};

inline constexpr auto start_all = [](Call& call, auto real, int count, MPI_Request* requests) {
    const SavedRequests before(call.thread(), count, requests);
    const int result = real(count, requests);
    for (int index = 0; result == MPI_SUCCESS && index < before.size(); ++index)
        call.record_request(
            journal::RequestStarted{call.returned(), handle(before[index]), handle(requests[index])});
    return result;
};

inline constexpr auto start_one = [](Call& call, auto real, MPI_Request* request) {
    return start_all(
        call, [&](int, MPI_Request*) { return real(request); }, 1, request);
};

}  // namespace rankscope::mpi
#pragma GCC visibility pop
