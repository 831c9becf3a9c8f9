#pragma once

#include "pmpi/call.hpp"

#pragma GCC visibility push(hidden)
namespace rankscope::mpi {

inline int32_t awaited_source(int source) {
    return source == MPI_ANY_SOURCE ? journal::Awaited::anyone : source;
}

inline journal::Message message(const Communicator& communicator, int peer, int tag, uint64_t bytes) {
    return {communicator.id, static_cast<uint32_t>(peer), static_cast<uint32_t>(tag), bytes};
}

[[gnu::always_inline]] inline void record_send(Call& call, const Communicator& communicator, MPI_Count count,
                                               MPI_Datatype type, int destination, int tag) {
    if (destination == MPI_PROC_NULL) return;
    call.returned();
    call.record(journal::Sent{message(communicator, destination, tag, bytes(count, type))});
}

// A message that was too long has been taken all the same. Without its record, later ones would pair wrongly.
[[gnu::always_inline]] inline bool took_message(Call& call, int result) {
    if (result == MPI_SUCCESS) [[likely]]
        return true;
    if (error_class(result) != MPI_ERR_TRUNCATE) return false;
    call.record(journal::MessageOmitted{});
    return true;
}

// A blocking receive.
class Reception {
public:
    Reception(Call& call, MPI_Comm comm, int source, MPI_Status* status)
        : call_(call), communicator_(communicators::find(comm)), status_(status) {
        call.awaits(communicator_, awaited_source(source));
    }

    MPI_Status* status() { return status_.get(); }

    [[gnu::always_inline]] int finish(int result) {
        if (took_message(call_, result) && status()->MPI_SOURCE != MPI_PROC_NULL) {
            call_.leave_with(journal::Received{
                call_.returned(),
                message(communicator_, status()->MPI_SOURCE, status()->MPI_TAG, bytes(*status()))});
        }
        return result;
    }

    int finish_with_send(int result, MPI_Count count, MPI_Datatype type, int destination, int tag) {
        if (took_message(call_, result)) record_send(call_, communicator_, count, type, destination, tag);
        return finish(result);
    }

private:
    Call& call_;
    const Communicator& communicator_;
    Status status_;
};

inline constexpr auto send = [](Call& call, auto real, const void* buffer, auto count, MPI_Datatype type,
                                int destination, int tag, MPI_Comm comm) {
    const Communicator& communicator = communicators::find(comm);
    call.awaits(communicator, destination);
    const int result = real(buffer, count, type, destination, tag, comm);
    if (result != MPI_SUCCESS || destination == MPI_PROC_NULL) return result;
    call.returned();
    call.leave_with(journal::Sent{message(communicator, destination, tag, bytes(count, type))});
    return result;
};

inline constexpr auto receive = [](Call& call, auto real, void* buffer, auto count, MPI_Datatype type,
                                   int source, int tag, MPI_Comm comm, MPI_Status* status) {
    Reception reception(call, comm, source, status);
    return reception.finish(real(buffer, count, type, source, tag, comm, reception.status()));
};

inline constexpr auto send_and_receive = [](Call& call, auto real, const void* out, auto out_count,
                                            MPI_Datatype out_type, int destination, int out_tag, void* in,
                                            auto in_count, MPI_Datatype in_type, int source, int in_tag,
                                            MPI_Comm comm, MPI_Status* status) {
    Reception reception(call, comm, source, status);
    const int result = real(out, out_count, out_type, destination, out_tag, in, in_count, in_type, source,
                            in_tag, comm, reception.status());
    return reception.finish_with_send(result, out_count, out_type, destination, out_tag);
};

inline constexpr auto send_and_replace = [](Call& call, auto real, void* buffer, auto count,
                                            MPI_Datatype type, int destination, int out_tag, int source,
                                            int in_tag, MPI_Comm comm, MPI_Status* status) {
    Reception reception(call, comm, source, status);
    const int result =
        real(buffer, count, type, destination, out_tag, source, in_tag, comm, reception.status());
    return reception.finish_with_send(result, count, type, destination, out_tag);
};

inline constexpr auto post_send = [](Call& call, auto real, const void* buffer, auto count, MPI_Datatype type,
                                     int destination, int tag, MPI_Comm comm, MPI_Request* request) {
    const int result = real(buffer, count, type, destination, tag, comm, request);
    if (result != MPI_SUCCESS) return result;
    if (destination == MPI_PROC_NULL) {
        record_nothing_posted(call, *request);
    } else {
        call.note_requests();
        call.leave_with(
            journal::SendPosted{call.returned(), handle(*request),
                                message(communicators::find(comm), destination, tag, bytes(count, type))});
    }
    return result;
};

[[gnu::always_inline]] inline void record_receive_posted(Call& call, int source, int tag, MPI_Comm comm,
                                                         MPI_Request request) {
    if (source == MPI_PROC_NULL) return record_nothing_posted(call, request);
    call.record_request(journal::ReceivePosted{call.returned(), handle(request), communicators::find(comm).id,
                                               awaited_source(source), tag});
}

inline constexpr auto post_receive = [](Call& call, auto real, void* buffer, auto count, MPI_Datatype type,
                                        int source, int tag, MPI_Comm comm, MPI_Request* request) {
    const int result = real(buffer, count, type, source, tag, comm, request);
    if (result == MPI_SUCCESS) record_receive_posted(call, source, tag, comm, *request);
    return result;
};

// An OTF2 request stands for one message, so the send is written without one. The last arguments are the
// source, its tag, the communicator and the request.
inline constexpr auto post_send_and_receive = [](Call& call, auto real, auto out, auto count,
                                                 MPI_Datatype type, int destination, int out_tag,
                                                 auto... rest) {
    const int result = real(out, count, type, destination, out_tag, rest...);
    if (result != MPI_SUCCESS) return result;
    MPI_Comm comm = from_end<1>(rest...);
    record_send(call, communicators::find(comm), count, type, destination, out_tag);
    record_receive_posted(call, from_end<3>(rest...), from_end<2>(rest...), comm, *from_end<0>(rest...));
#ifndef RANKSCOPE_ABI_OPENMPI
    // MPICH leaves this request's status empty, under either ABI, so what it receives will never be known.
    call.record_request(journal::RequestEnded{call.returned(), handle(*from_end<0>(rest...)),
                                              journal::Outcome::freed, 0, 0, 0});
#endif
    return result;
};

}  // namespace rankscope::mpi
#pragma GCC visibility pop
