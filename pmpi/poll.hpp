#pragma once

#include "pmpi/call.hpp"
#include "pmpi/open_calls.hpp"
#include "writers/journal/cells.hpp"

#pragma GCC visibility push(hidden)
namespace rankscope::mpi {

// A thread's failed polls in a row. They are counted in records that grow where they stand in the journal.
//
// The start of every poll is timed, since it may succeed. In a tight loop, reading the clock again would
// double the cost, so there the length of most failed polls is taken from the last one that was timed.
class PollRun {
public:
    static void set_clock_rate(double ns_per_tick);

    bool is_last_in(journal::StreamWriter& stream) const { return mark_.is_end_of(stream); }

    // After a poll that failed, and was written as an ordinary call.
    void begin(journal::StreamWriter& stream, uint64_t started);
    // For counters that have changed before a poll.
    void read_counters(Thread& thread, uint64_t now);

    // False if the poll needs a new record.
    [[gnu::always_inline]] bool add(Thread& thread, uint32_t site_id, uint64_t started) {
        const uint64_t period = started - std::exchange(last_start_, started);
        if (period > tight_ticks) [[unlikely]]
            leave_tight_loop(started, period);
        Site* site = sites_.data();
        const Site* const end = site + site_count_;
        while (site != end && site->id != site_id) ++site;
        if (site == end || started >= batch_end_) [[unlikely]]
            return false;

        last_was_timed_ = started < time_all_until_ || --site->until_timed == 0;
        if (last_was_timed_) {
            add_timed(thread, *site, started);
        } else {
            site->add(started, std::min(site->typical_ticks, period));
        }
        return true;
    }

    void add_record(Thread& thread, uint32_t site_id, uint64_t started);

private:
    using Cells = journal::Cells;

    struct Site {
        uint32_t id;
        uint32_t until_timed;
        uint64_t typical_ticks;
        Cells cells;
        void add(uint64_t started, uint64_t ticks) const {
            cells.set(0, started + ticks);
            cells.add(1, ticks);
            cells.add(2, 1);
        }
    };

    struct Counter {
        uint32_t site;
        uint32_t member;
        Cells cells;
    };

    // A prime, so that it does not keep step with work that MPI does in every 8th or 16th poll.
    static constexpr uint32_t timed_one_in = 17;
    static inline uint64_t tight_ticks = 0;
    static inline uint64_t batch_ticks = 0;

    // Whether a long period was spent in the poll or after it is not known, unless the poll was timed.
    // Timing all polls for 32 times as long keeps such periods to 3% of the run.
    void leave_tight_loop(uint64_t started, uint64_t period) {
        time_all_until_ = std::max(time_all_until_, started + (last_was_timed_ ? 1 : 32 * period));
    }

    void add_timed(Thread& thread, Site& site, uint64_t started);
    void fold_counters(Thread& thread, uint64_t now, uint32_t site, bool inside);
    template <typename Record>
    std::optional<Cells> append(Thread& thread, Record record);

    journal::StreamMark mark_;
    uint64_t last_start_ = 0;
    uint64_t batch_end_ = 0;
    uint64_t time_all_until_ = 0;
    bool last_was_timed_ = true;
    uint32_t site_count_ = 0;
    uint32_t counter_count_ = 0;
    std::array<Site, 64> sites_{};
    std::array<Counter, 128> counters_{};
    static_assert((64 + 128) * 2 * sizeof(journal::FoldedPolls) <= journal::changeable_bytes);
};

// A loaded library's thread storage takes a call to find, so the recorder remembers where it is.
[[gnu::always_inline]] inline PollRun& poll_run_of(Thread& thread) {
    static constinit thread_local PollRun own;
    PollRun*& run = thread.state<OpenCalls>().poll_run;
    if (run == nullptr) [[unlikely]]
        run = &own;
    return *run;
}

// A call that may find nothing. Nothing is written until that is known. Its body takes a Poll for a Call.
class Poll {
public:
    [[gnu::always_inline]] Poll(Thread& thread, const Function& function, Caller caller)
        : thread_(thread),
          run_(poll_run_of(thread)),
          beginning_(Call::begin(thread, function, caller, [&] { return thread.now(); })) {
        if (thread.counters_may_have_changed(beginning_.time.ticks) &&
            beginning_.treatment == Treatment::recorded) [[unlikely]]
            run_.read_counters(thread, beginning_.time.ticks);
    }
    Poll(const Poll&) = delete;

    // `peer` is whom a probe is waiting for.
    [[gnu::always_inline]] int found_nothing(MPI_Comm comm = MPI_COMM_NULL, int32_t peer = 0) {
        if (beginning_.treatment != Treatment::recorded) [[unlikely]]
            return MPI_SUCCESS;
        const bool is_in_a_row = run_.is_last_in(thread_.location().stream);
        if (!is_in_a_row || !run_.add(thread_, beginning_.site, beginning_.time.ticks)) [[unlikely]]
            write_failure(is_in_a_row, comm, peer);
        return MPI_SUCCESS;
    }

    // For any other outcome.
    Call as_call() { return {thread_, beginning_}; }

    int as_timed_call(int result) {
        as_call();
        return result;
    }

    Thread& thread() { return thread_; }

private:
    void write_failure(bool is_in_a_row, MPI_Comm comm, int32_t peer);

    Thread& thread_;
    PollRun& run_;
    Call::Beginning beginning_;
};

}  // namespace rankscope::mpi
#pragma GCC visibility pop
