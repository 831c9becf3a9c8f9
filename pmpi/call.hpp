#pragma once

#include "pmpi/communicators.hpp"
#include "pmpi/datatypes.hpp"
#include "pmpi/scope.hpp"

#pragma GCC visibility push(hidden)
namespace rankscope::mpi {

// One call of the application's, from its Enter to its Leave.
//
// A function's *body* is a callable (Call&, real function, its arguments...) that makes the real call and
// records what it did. Bodies look at types and arrays only after success, when MPI has vouched for them.
// They run alike for a call that is excluded: only what becomes of their records differs.
class Call {
public:
    struct Beginning {
        journal::Time time;
        uint32_t site;
        Treatment treatment;
    };

    // The clock comes first. Reading it waits for all that went before, but finding the site can overlap with
    // the real call.
    [[gnu::always_inline]] static Beginning begin(Thread& thread, const Function& function, Caller caller,
                                                  auto read_clock) {
        const Treatment treatment = scope::treatment(thread, function);
        if (treatment != Treatment::recorded) [[unlikely]]
            return begin_unrecorded(thread, treatment, caller);
        const journal::Time time = read_clock();
        const uint32_t site = thread.site(function.region, caller);
        if (site == PathCache::unknown) [[unlikely]]
            return begin_omitted(thread, caller);
        return {time, site, treatment};
    }

    [[gnu::always_inline]] Call(Thread& thread, const Function& function, Caller caller)
        : Call(thread, begin(
                           thread, function,
                           caller, [&]() __attribute__((always_inline)) { return thread.boundary(); })) {}

    // For a call whose real function may already have run.
    [[gnu::always_inline]] Call(Thread& thread, Beginning beginning)
        : thread_(thread), beginning_(beginning) {
        if (beginning.treatment == Treatment::recorded) [[likely]]
            enter();
    }

    Call(const Call&) = delete;

    [[gnu::always_inline]] ~Call() { leave(); }

    [[gnu::always_inline]] void leave() {
        if (has_entered_) [[likely]]
            thread_.write(journal::Leave{returned()});
        has_entered_ = false;
    }

    // When the real call returned. The clock is read once, at the first use.
    [[gnu::always_inline]] journal::Time returned() {
        if (!std::exchange(has_returned_, true))
            returned_ = has_entered_ ? thread_.boundary() : thread_.now();
        return returned_;
    }

    template <typename Record>
    [[gnu::always_inline]] void record(Record record) {
        if (has_entered_) [[likely]]
            return thread_.write(record);
        has_entered_ = record_without_enter(thread_, beginning_, record);
    }

    // For the call's last record, since one write is quicker than two.
    template <typename Record>
    [[gnu::always_inline]] void leave_with(Record last) {
        if (!has_entered_) [[unlikely]]
            return record(last);
        thread_.write(last, journal::Leave{returned()});
        has_entered_ = false;
    }

    // For a record that begins or ends a request. The converter follows requests from thread to thread.
    template <typename Record>
    [[gnu::always_inline]] void record_request(Record request_record) {
        note_requests();
        record(request_record);
    }
    void note_requests() { thread_.location().stream.header().uses_requests = 1; }

    // Before a call that may block, so that a run that hangs shows whom each rank is waiting for.
    void awaits(const Communicator& communicator, int32_t peer) {
        thread_.location().stream.header().awaited = {beginning_.time.ticks, communicator.id, peer};
    }

    Thread& thread() { return thread_; }
    bool has_entered() const { return has_entered_; }

    // The communicator's entry, before a call that waits for all its members.
    const Communicator& awaits_all_of(MPI_Comm comm) {
        const Communicator& communicator = communicators::find(comm);
        awaits(communicator, journal::Awaited::everyone);
        return communicator;
    }

    // Runs `work(journal)`, which defines something and returns its id.
    uint32_t define(auto work) {
        returned();
        uint32_t id = 0;
        thread_.off_the_hot_path([&] { id = work(thread_.process().journal()); });
        return id;
    }

private:
    [[gnu::always_inline]] void enter() {
        thread_.write(journal::Enter{beginning_.time, beginning_.site});
        has_entered_ = true;
    }

    // These are static, so that a Call can stay in registers.
    static Beginning begin_unrecorded(Thread& thread, Treatment treatment, Caller caller);
    static Beginning begin_omitted(Thread& thread, Caller caller);
    static void note_omission(Thread& thread);

    // True if it has entered the call.
    template <typename Record>
    [[gnu::noinline, gnu::cold]] static bool record_without_enter(Thread& thread, Beginning beginning,
                                                                  Record record) {
        if (beginning.treatment == Treatment::anonymous) {
            thread.write(journal::Enter{beginning.time, beginning.site}, record);
        } else if (beginning.treatment == Treatment::paused && journal::is_needed_for_matching<Record>) {
            thread.write(journal::WhilePaused{beginning.time}, record);
        } else if (journal::is_communication<Record>) {
            note_omission(thread);
        }
        return beginning.treatment == Treatment::anonymous;
    }

    Thread& thread_;
    Beginning beginning_;
    journal::Time returned_{};
    bool has_returned_ = false;
    bool has_entered_ = false;
};

// The body of a function that moves no data.
inline constexpr auto timed = [](Call&, auto real, auto... arguments) { return real(arguments...); };

inline void record_nothing_posted(Call& call, MPI_Request request) {
    call.record_request(journal::NothingPosted{call.returned(), handle(request)});
}

// The argument that stands `distance` places before the last.
template <size_t distance, typename... Arguments>
auto from_end(Arguments... arguments) {
    return std::get<sizeof...(Arguments) - 1 - distance>(std::tuple(arguments...));
}

template <typename Type, typename... Arguments>
inline constexpr bool ends_with = std::is_same_v<decltype(from_end<0>(Arguments()...)), Type>;

}  // namespace rankscope::mpi
#pragma GCC visibility pop
