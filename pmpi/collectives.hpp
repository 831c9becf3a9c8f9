#pragma once

#include "pmpi/call.hpp"
#include "pmpi/collective_volume.hpp"

#pragma GCC visibility push(hidden)
namespace rankscope::mpi {

// Before the record of a blocking collective. The ranks may leave out different ones, so all are counted.
[[gnu::always_inline]] inline void count_collective(Call& call, const Communicator& communicator) {
    if (!communicator.is_known()) return;
    call.returned();
    const uint64_t number = communicator.collectives++;
    const void* const recorder = &call.thread().location();
    if (call.has_entered() && communicator.last_recorder == recorder) [[likely]]
        return;
    call.record(journal::CollectiveNumber{number});
    communicator.last_recorder = call.has_entered() ? recorder : nullptr;
}

template <const auto& measure>
[[gnu::always_inline]] inline journal::Collective collective(OTF2_CollectiveOp operation,
                                                             const Communicator& communicator,
                                                             auto... arguments) {
    const volume::Volume moved =
        communicator.is_known() ? measure(communicator, arguments...) : volume::Volume{};
    return {operation, communicator.id, moved.root, moved.sent, moved.received};
}

template <OTF2_CollectiveOp operation, const auto& measure>
inline constexpr auto blocking = [](Call& call, auto real, auto... arguments) {
    const Communicator& communicator = call.awaits_all_of(from_end<0>(arguments...));
    const int result = real(arguments...);
    if (result == MPI_SUCCESS) {
        count_collective(call, communicator);
        call.leave_with(journal::CollectiveDone{call.returned(),
                                                collective<measure>(operation, communicator, arguments...)});
    }
    return result;
};

template <OTF2_CollectiveOp operation, const auto& measure>
inline constexpr auto nonblocking = [](Call& call, auto real, auto... arguments) {
    const int result = real(arguments...);
    if (result == MPI_SUCCESS) {
        call.record_request(journal::CollectivePosted{
            call.returned(), handle(*from_end<0>(arguments...)),
            collective<measure>(operation, communicators::find(from_end<1>(arguments...)), arguments...),
            journal::no_communicator});
    }
    return result;
};

template <OTF2_CollectiveOp operation, const auto& measure>
inline constexpr auto persistent = [](Call& call, auto real, auto... arguments) {
    const int result = real(arguments...);
    if (result == MPI_SUCCESS) {
        call.record_request(journal::RequestPrepared{
            call.returned(), handle(*from_end<0>(arguments...)), journal::RequestPrepared::collective,
            collective<measure>(operation, communicators::find(from_end<2>(arguments...)), arguments...),
            journal::Awaited::everyone, 0});
    }
    return result;
};

}  // namespace rankscope::mpi
#pragma GCC visibility pop
