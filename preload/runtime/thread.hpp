#pragma once

#include <bit>

#include "preload/counters/thread_counters.hpp"
#include "preload/runtime/path_cache.hpp"
#include "preload/runtime/process.hpp"
#include "preload/runtime/python_sites.hpp"
#include "preload/runtime/source.hpp"
#include "preload/runtime/undisturbed.hpp"
#include "preload/shim/interface.hpp"
#include "writers/journal/records/general.hpp"

namespace rankscope {

// The recorder of one system thread. Its inline functions are the hot path: they take no lock, allocate
// nothing and make no system call. Nothing here throws or changes errno.
class Thread {
public:
    // Null until the thread has been attached.
    static Thread* current() { return rankscope_thread; }

    // The calling thread's recorder, made on first use. Null if the process is not being traced.
    static Thread* attach() {
        Thread* thread = current();
        return thread != nullptr ? thread : attach_at({});
    }

    // The same, for a thread that starts work in a team: it records to the location of its
    // number in that team from now on.
    static Thread* attach_as_worker(journal::TeamPlace place) {
        Thread* thread = current();
        const bool has_location =
            thread != nullptr && thread->location_->place == place && thread->location_->user == thread;
        if (!has_location) return attach_at(place);
        thread->status_.is_idle_worker = false;
        return thread;
    }

    // At each entry to and exit from a region: reads the clock and the counters.
    [[gnu::always_inline]] journal::Time boundary() {
        const uint64_t now = clock_.now();
        ++boundaries_;
        if (counters_->may_have_changed(now)) [[unlikely]]
            record_counters(now);
        keep_placement_current(now);
        return {now};
    }

    // For a run that is killed; one that exits gets a last update. True if it may have written a record.
    [[gnu::always_inline]] bool keep_placement_current(uint64_t now) {
        if (now < next_placement_update_) [[likely]]
            return false;
        update_placement(now);
        return true;
    }

    // For what the calling thread has counted since its last boundary.
    static void record_final_counters();

    // Reads even those counters whose minimum interval has not passed, so that the totals are whole.
    void read_all_counters() {
        counters_->skip_interval();
        boundary();
    }

    // The two halves of reading the counters, for a caller that records their changes in its own way.
    bool counters_may_have_changed(uint64_t now) const { return counters_->may_have_changed(now); }
    template <typename Take>
    void take_counter_changes(uint64_t now, Take take) {
        const std::span<const uint64_t> values = read_counters(now);
        for (uint32_t member = 0; member < values.size(); ++member) {
            const auto difference = static_cast<int64_t>(values[member] - counted_[member]);
            counted_[member] = values[member];
            if (difference != 0) take(member, difference);
        }
    }

    // For a record that needs no counters.
    journal::Time now() const { return {clock_.now()}; }

    // `body` is the construct's outlined function, if it has one. Gives PathCache::unknown if the path is new
    // and cannot be learnt just now.
    [[gnu::always_inline]] uint32_t site(const Region& region, const Caller& caller,
                                         const void* body = nullptr) {
        uint32_t site = paths_.predict(region, body, caller);
        // The rare cases get copies, so that the caller can stay in registers.
        if (site >= PathCache::frameless) [[unlikely]]
            site = find_site(region, Caller(caller), body, site);
        if (python_ != nullptr) [[unlikely]]
            site = python_->refine(*this, region, Caller(caller), site);
        return site;
    }

    template <typename... Records>
    [[gnu::always_inline]] void write(Records... records) {
        if (!location_->stream.write(records...)) [[unlikely]]
            make_room();
    }

    // Runs work that may allocate, lock or throw. Its time and page faults are not charged to the
    // application. If it throws, recording stops.
    template <typename Work>
    [[gnu::noinline]] void off_the_hot_path(Work&& work) noexcept {
        const uint64_t start = clock_.now();
        run_own_work_untimed(work);
        record_own_time(start);
    }

    // The two halves of that, for a signal handler that may have interrupted the writing of a record.
    void run_own_work_untimed(auto&& work) noexcept {
        if (Process::running() == nullptr) return;
        if (own_work_was_abandoned) return process_.stop_recording();
        const OwnWork own(*this);
        try {
            work();
        } catch (const std::exception&) {
            process_.stop_recording();
        }
    }
    void record_own_time(uint64_t start) noexcept;

    // For the thread that starts MPI.
    void become_master();

    // For a call that the application has left by longjmp, at a time that is not known.
    void leave_abandoned_call();

    Location& location() { return *location_; }
    Process& process() { return process_; }

    // A signal handler may call MPI while the tracer holds a lock. Such a call must not be recorded.
    bool is_in_own_work() const { return status_.own_work_depth != 0; }

    // Marks the thread as busy from reading the clock to writing the record, so that a signal handler's call
    // is not recorded in between. They do not nest. MPI uses OpenCall instead.
    class Recording {
    public:
        [[gnu::always_inline]] explicit Recording(Thread& thread) : thread_(thread) {
            thread_.status_.is_recording = true;
            std::atomic_signal_fence(std::memory_order_seq_cst);
        }
        Recording(const Recording&) = delete;
        [[gnu::always_inline]] ~Recording() {
            std::atomic_signal_fence(std::memory_order_seq_cst);
            thread_.status_.is_recording = false;
        }

    private:
        Thread& thread_;
    };
    bool is_recording() const { return status_.is_recording; }

    static void in_forked_child() noexcept;

    // A worker keeps its location from team to team, but one that exits meanwhile loses it to a successor.
    // So a worker that is idle must ask for a safe location before it records a call.
    void become_idle() { status_.is_idle_worker = !borrowed_location_; }
    bool is_idle_worker() const { return status_.is_idle_worker; }
    Thread* with_safe_location() noexcept;

    // False if anything in `Status` stands in the way of recording a call.
    bool is_ready() const { return std::bit_cast<uint32_t>(status_) == 0; }

    // What the source `State::source` keeps of this thread. It lies in the recorder, so it takes no lookup.
    template <typename State>
    State& state() {
        static_assert(sizeof(State) <= sizeof(StateStorage));
        static_assert(alignof(State) <= alignof(StateStorage));
        return *static_cast<State*>(static_cast<void*>(states_[State::source].bytes));
    }

private:
    struct alignas(uint32_t) Status {
        uint16_t own_work_depth = 0;
        bool is_idle_worker = false;
        bool is_recording = false;
    };

    struct alignas(16) StateStorage {
        std::byte bytes[192];
    };

    class OwnWork {
    public:
        explicit OwnWork(Thread& thread);
        OwnWork(const OwnWork&) = delete;
        ~OwnWork();

    private:
        Thread& thread_;
        Undisturbed undisturbed_;
    };

    explicit Thread(Process& process);
    ~Thread();

    static Thread* attach_at(journal::TeamPlace place) noexcept;
    void move_to(journal::TeamPlace place);
    void release_location();
    std::span<const uint64_t> read_counters(uint64_t now) noexcept;
    void record_counters(uint64_t now) noexcept;
    uint32_t find_site(const Region& region, const Caller& called_from, const void* body,
                       uint32_t predicted) noexcept;
    void make_room() noexcept;
    void update_placement(uint64_t now) noexcept;

    Status status_;
    uint32_t boundaries_ = 0;  // since the budget was last charged
    Location* location_ = nullptr;
    std::unique_ptr<PythonSites> python_ = PythonSites::create();
    const Clock clock_;
    StateStorage states_[Source::count]{};
    uint64_t next_placement_update_ = 0;
    PathCache paths_;
    std::optional<counters::ThreadCounters> counters_;
    std::vector<uint64_t> counted_;
    uint64_t notable_ticks_;
    bool borrowed_location_ = false;
    Process& process_;
};

}  // namespace rankscope
