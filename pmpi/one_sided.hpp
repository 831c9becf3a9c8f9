#pragma once

#include "pmpi/constructors.hpp"
#include "pmpi/poll.hpp"

#pragma GCC visibility push(hidden)
namespace rankscope::mpi {

using Access = journal::WindowAccessed::Access;
using Change = journal::WindowChanged::Change;

// `last` are the call's last arguments, which end in the window, or in the window and a request.
template <typename... Last>
void record_access(Call& call, Access access, int target, uint64_t sent, uint64_t received, Last... last) {
    constexpr bool has_request = ends_with<MPI_Request*, Last...>;
    const Communicator& window = communicators::find(from_end < has_request ? 1 : 0 > (last...));
    const bool moves_data = window.is_known() && target != MPI_PROC_NULL;
    if constexpr (has_request) {
        if (!moves_data) return record_nothing_posted(call, *from_end<0>(last...));
        call.record_request(
            journal::TransferPosted{call.returned(), handle(*from_end<0>(last...)), false, window.id});
    }
    if (moves_data)
        call.record(
            journal::WindowAccessed{window.id, access, static_cast<uint32_t>(target), sent, received});
}

template <Access access>
inline constexpr auto transfer =
    [](Call& call, auto real, auto buffer, auto count, MPI_Datatype type, int target, auto... rest) {
        const int result = real(buffer, count, type, target, rest...);
        if (result != MPI_SUCCESS) return result;
        const uint64_t size = target != MPI_PROC_NULL ? bytes(count, type) : 0;
        record_access(call, access, target, access == Access::get ? 0 : size,
                      access == Access::get ? size : 0, rest...);
        return result;
    };

inline constexpr auto get_and_accumulate = [](Call& call, auto real, const void* out, auto out_count,
                                              MPI_Datatype out_type, void* in, auto in_count,
                                              MPI_Datatype in_type, int target, MPI_Aint offset, auto count,
                                              MPI_Datatype type, MPI_Op operation, auto... last) {
    const int result = real(out, out_count, out_type, in, in_count, in_type, target, offset, count, type,
                            operation, last...);
    if (result != MPI_SUCCESS) return result;
    const bool has_target = target != MPI_PROC_NULL;
    record_access(call, Access::fetch_and_accumulate, target,
                  has_target && operation != MPI_NO_OP ? bytes(out_count, out_type) : 0,
                  has_target ? bytes(in_count, in_type) : 0, last...);
    return result;
};

inline constexpr auto fetch_and_operate = [](Call& call, auto real, const void* out, void* in,
                                             MPI_Datatype type, int target, MPI_Aint offset, MPI_Op operation,
                                             MPI_Win window) {
    return get_and_accumulate(
        call, [&](auto...) { return real(out, in, type, target, offset, operation, window); }, out, 1, type,
        in, 1, type, target, offset, 1, type, operation, window);
};

inline constexpr auto compare_and_swap = [](Call& call, auto real, const void* out, const void* expected,
                                            void* in, MPI_Datatype type, int target, MPI_Aint offset,
                                            MPI_Win window) {
    const int result = real(out, expected, in, type, target, offset, window);
    if (result == MPI_SUCCESS && target != MPI_PROC_NULL)
        record_access(call, Access::compare_and_swap, target, bytes(2, type), bytes(1, type), window);
    return result;
};

inline int record_change(Call& call, int result, uint32_t window, Change change,
                         uint32_t target = journal::WindowChanged::all_targets) {
    if (result == MPI_SUCCESS) call.record(journal::WindowChanged{call.returned(), window, change, target});
    return result;
}

inline uint32_t define_window(Call& call, MPI_Win window, const Communicator& over, bool allocates) {
    return call.define([&](journal::JournalWriter& journal) {
        return communicators::add_resource(journal, bits(window), over,
                                           {0, journal::ResourceDefinition::window, over.id, "", allocates});
    });
}

template <bool allocates>
inline constexpr auto create_window = [](Call& call, auto real, auto... arguments) {
    const Communicator& over = call.awaits_all_of(from_end < allocates ? 2 : 1 > (arguments...));
    const int result = real(arguments...);
    if (result != MPI_SUCCESS) return result;
    const uint32_t id = define_window(call, *from_end<0>(arguments...), over, allocates);
    count_collective(call, communicators::find(*from_end<0>(arguments...)));
    return record_change(call, result, id, Change::create);
};

inline constexpr auto free_window = [](Call& call, auto real, MPI_Win* window) {
    // A copy, since another thread may be given the handle as soon as it is free.
    const Communicator freed = communicators::find(window != nullptr ? *window : MPI_WIN_NULL);
    return release(call, real, window, [&](uint32_t id) {
        count_collective(call, freed);
        record_change(call, MPI_SUCCESS, id, Change::free);
    });
};

template <Change change>
inline constexpr auto on_all_targets = [](Call& call, auto real, auto... arguments) {
    const Communicator& window = communicators::find(from_end<0>(arguments...));
    const int result = real(arguments...);
    if (change == Change::fence && result == MPI_SUCCESS) count_collective(call, window);
    return record_change(call, result, window.id, change);
};

inline int record_change_at(Call& call, int result, MPI_Win window, Change change, int target) {
    if (target == MPI_PROC_NULL) return result;
    return record_change(call, result, communicators::find(window).id, change, static_cast<uint32_t>(target));
}

template <Change change>
inline constexpr auto on_target = [](Call& call, auto real, int target, MPI_Win window) {
    return record_change_at(call, real(target, window), window, change, target);
};

inline constexpr auto lock = [](Call& call, auto real, int type, int target, int assertions, MPI_Win window) {
    return record_change_at(call, real(type, target, assertions, window), window,
                            type == MPI_LOCK_SHARED ? Change::lock_shared : Change::lock_exclusive, target);
};

inline constexpr auto sync_window = [](Call& call, auto real, MPI_Win window) {
    return record_change_at(call, real(window), window, Change::sync, communicators::find(window).rank);
};

template <Change change>
inline constexpr auto open_epoch =
    [](Call& call, auto real, MPI_Group group, int assertions, MPI_Win window) {
        const int result = real(group, assertions, window);
        const Communicator& known = communicators::find(window);
        if (result != MPI_SUCCESS || !known.is_known()) return result;
        const uint32_t id = call.define(
            [&](journal::JournalWriter& journal) { return communicators::add_group(journal, group); });
        return record_change(call, result, known.id, change, id);
    };

inline constexpr auto test_window = [](Poll& poll, auto real, MPI_Win window, int* flag) {
    const int result = real(window, flag);
    if (result == MPI_SUCCESS && *flag == 0) return poll.found_nothing();
    Call call = poll.as_call();
    return record_change(call, result, communicators::find(window).id, Change::wait);
};

}  // namespace rankscope::mpi
#pragma GCC visibility pop
