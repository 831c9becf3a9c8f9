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

// A blocking receive. Only the status knows the true source, tag and size, so one is supplied if need be.
class Reception {
public:
    Reception(Call& call, MPI_Comm comm, int source, MPI_Status* status)
        : call_(call),
          communicator_(communicators::find(comm)),
          status_(status != MPI_STATUS_IGNORE ? status : &own_status_) {
        call.awaits(communicator_, awaited_source(source));
    }

    MPI_Status* status() { return status_; }
    const Communicator& communicator() const { return communicator_; }

    [[gnu::always_inline]] int finish(int result) {
        if (result != MPI_SUCCESS) {
            // A message that was too long has been taken all the same.
            if (error_class(result) == MPI_ERR_TRUNCATE) call_.record(journal::MessageOmitted{});
        } else if (status_->MPI_SOURCE != MPI_PROC_NULL) {
            call_.record(journal::Received{call_.returned(), message(communicator_, status_->MPI_SOURCE,
                                                                     status_->MPI_TAG, bytes(*status_))});
        }
        return result;
    }

private:
    Call& call_;
    const Communicator& communicator_;
    MPI_Status own_status_{};
    MPI_Status* status_;
};

inline constexpr auto send = [](Call& call, auto real, const void* buffer, auto count, MPI_Datatype type,
                                int destination, int tag, MPI_Comm comm) {
    const Communicator& communicator = communicators::find(comm);
    call.awaits(communicator, destination);
    const int result = real(buffer, count, type, destination, tag, comm);
    if (result == MPI_SUCCESS) record_send(call, communicator, count, type, destination, tag);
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
    if (result == MPI_SUCCESS)
        record_send(call, reception.communicator(), out_count, out_type, destination, out_tag);
    return reception.finish(result);
};

inline constexpr auto send_and_replace = [](Call& call, auto real, void* buffer, auto count,
                                            MPI_Datatype type, int destination, int out_tag, int source,
                                            int in_tag, MPI_Comm comm, MPI_Status* status) {
    Reception reception(call, comm, source, status);
    const int result =
        real(buffer, count, type, destination, out_tag, source, in_tag, comm, reception.status());
    if (result == MPI_SUCCESS) record_send(call, reception.communicator(), count, type, destination, out_tag);
    return reception.finish(result);
};

inline constexpr auto probe = [](Call& call, auto real, int source, int tag, MPI_Comm comm,
                                 MPI_Status* status) {
    call.awaits(communicators::find(comm), awaited_source(source));
    return real(source, tag, comm, status);
};

inline constexpr auto post_send = [](Call& call, auto real, const void* buffer, auto count, MPI_Datatype type,
                                     int destination, int tag, MPI_Comm comm, MPI_Request* request) {
    const int result = real(buffer, count, type, destination, tag, comm, request);
    if (result != MPI_SUCCESS) return result;
    if (destination == MPI_PROC_NULL) {
        call.record_request(journal::NothingPosted{call.returned(), handle(*request)});
    } else {
        call.record_request(
            journal::SendPosted{call.returned(), handle(*request),
                                message(communicators::find(comm), destination, tag, bytes(count, type))});
    }
    return result;
};

inline constexpr auto post_receive = [](Call& call, auto real, void* buffer, auto count, MPI_Datatype type,
                                        int source, int tag, MPI_Comm comm, MPI_Request* request) {
    const int result = real(buffer, count, type, source, tag, comm, request);
    if (result != MPI_SUCCESS) return result;
    if (source == MPI_PROC_NULL) {
        call.record_request(journal::NothingPosted{call.returned(), handle(*request)});
    } else {
        call.record_request(journal::ReceivePosted{call.returned(), handle(*request),
                                                   communicators::find(comm).id, awaited_source(source)});
    }
    return result;
};

}  // namespace rankscope::mpi
#pragma GCC visibility pop
