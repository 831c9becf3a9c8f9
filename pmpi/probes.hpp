#pragma once

// Probes, and the receives of the messages that they match.

#include "pmpi/point_to_point.hpp"
#include "pmpi/poll.hpp"

#pragma GCC visibility push(hidden)
namespace rankscope::mpi {

inline constexpr auto probe = [](Call& call, auto real, int source, int tag, MPI_Comm comm,
                                 MPI_Status* status) {
    call.awaits(communicators::find(comm), awaited_source(source));
    return real(source, tag, comm, status);
};

inline constexpr auto poll_probe = [](Poll& poll, auto real, int source, int tag, MPI_Comm comm, int* flag,
                                      MPI_Status* status) {
    const int result = real(source, tag, comm, flag, status);
    if (result == MPI_SUCCESS && *flag == 0) return poll.found_nothing(comm, awaited_source(source));
    return poll.as_timed_call(result);
};

inline constexpr auto poll_partition = [](Poll& poll, auto real, MPI_Request request, int partition,
                                          int* flag) {
    const int result = real(request, partition, flag);
    return result == MPI_SUCCESS && *flag == 0 ? poll.found_nothing() : poll.as_timed_call(result);
};

inline int record_match(Call& call, int result, MPI_Comm comm, const MPI_Message* matched) {
    if (result == MPI_SUCCESS && *matched != MPI_MESSAGE_NO_PROC)
        call.record_request(
            journal::MessageMatched{call.returned(), handle(*matched), communicators::find(comm).id});
    return result;
}

inline constexpr auto match = [](Call& call, auto real, int source, int tag, MPI_Comm comm,
                                 MPI_Message* matched, MPI_Status* status) {
    call.awaits(communicators::find(comm), awaited_source(source));
    return record_match(call, real(source, tag, comm, matched, status), comm, matched);
};

inline constexpr auto poll_match = [](Poll& poll, auto real, int source, int tag, MPI_Comm comm, int* flag,
                                      MPI_Message* matched, MPI_Status* status) {
    const int result = real(source, tag, comm, flag, matched, status);
    if (result == MPI_SUCCESS && *flag == 0) return poll.found_nothing(comm, awaited_source(source));
    Call call = poll.as_call();
    return record_match(call, result, comm, matched);
};

inline constexpr auto receive_match = [](Call& call, auto real, void* buffer, auto count, MPI_Datatype type,
                                         MPI_Message* matched, MPI_Status* user_status) {
    MPI_Message before = matched != nullptr ? *matched : MPI_MESSAGE_NULL;
    Status status(user_status);
    const int result = real(buffer, count, type, matched, status.get());
    if (before != MPI_MESSAGE_NO_PROC && took_message(call, result)) {
        call.record_request(journal::MatchReceived{
            call.returned(), handle(before), static_cast<uint32_t>(status.get()->MPI_SOURCE),
            static_cast<uint32_t>(status.get()->MPI_TAG), bytes(*status.get())});
    }
    return result;
};

inline constexpr auto post_match = [](Call& call, auto real, void* buffer, auto count, MPI_Datatype type,
                                      MPI_Message* matched, MPI_Request* request) {
    MPI_Message before = matched != nullptr ? *matched : MPI_MESSAGE_NULL;
    const int result = real(buffer, count, type, matched, request);
    if (result != MPI_SUCCESS) return result;
    if (before == MPI_MESSAGE_NO_PROC) {
        record_nothing_posted(call, *request);
    } else {
        call.record_request(journal::MatchPosted{call.returned(), handle(before), handle(*request)});
    }
    return result;
};

}  // namespace rankscope::mpi
#pragma GCC visibility pop
