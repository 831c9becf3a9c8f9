#include "preload/runtime/thread.hpp"

#include <fmt/format.h>
#include <pthread.h>

#include "config/system/cpus.hpp"
#include "config/system/symbols/module_kinds.hpp"
#include "preload/runtime/settings.hpp"
#include "preload/runtime/signal_handler.hpp"

namespace rankscope {

namespace {

// Own work that is shorter gets no record, and counts among the costs of each call.
constexpr uint64_t notable_ns = 1000;
constexpr uint64_t first_placement_ns = 20'000'000;
constexpr uint64_t placement_period_ns = 250'000'000;

std::atomic<const Source*> sources[Source::count];

void for_each_source(auto visit) {
    for (const Source* source : sources) {
        if (source != nullptr) visit(*source);
    }
}

bool any_source_says(bool (*Source::*question)(Thread&), Thread& thread) {
    bool yes = false;
    for_each_source([&](const Source& source) { yes |= (source.*question)(thread); });
    return yes;
}

}  // namespace

SourceRegistration::SourceRegistration(Source::Id id, const Source& source) noexcept {
    sources[id] = &source;
}

Thread::OwnWork::OwnWork(Thread& thread) : thread_(thread) {
    if (thread_.status_.own_work_depth++ == 0) thread_.counters_->begin_own_work();
}

Thread::OwnWork::~OwnWork() {
    if (--thread_.status_.own_work_depth == 0) thread_.counters_->end_own_work();
}

Thread::Thread(Process& process)
    : clock_(process.clock()),
      counters_(std::in_place, process.counters(), process.claim_node_counters()),
      notable_ticks_(static_cast<uint64_t>(notable_ns / clock_.ns_per_tick())),
      process_(process) {
    next_placement_update_ = clock_.now() + first_placement_ns / notable_ns * notable_ticks_;
    if (!counters_->shortfall().empty()) process.note(counters_->shortfall());
    for_each_source([&](const Source& source) { source.create_state(*this); });
}

void Thread::record_own_time(uint64_t start) noexcept {
    const uint64_t ticks = clock_.now() - start;
    if (ticks >= notable_ticks_ && !is_in_own_work()) write(journal::TracerWork{start, ticks});
}

void Thread::become_master() {
    if (location_->id == 0 || !borrowed_location_) return;
    location_->place.master = location_->id;
    process_.companion().set_master(location_->id);
    off_the_hot_path([&] {
        process_.journal().define(
            journal::LocationDefinition{location_->id, location_->place, allowed_cpus()});
    });
}

// The samples since then tell how long it was still in MPI.
void Thread::leave_abandoned_call() {
    const uint64_t now = clock_.now();
    const uint64_t began = location_->stream.latest_time() != 0 ? location_->stream.latest_time() : now;
    write(journal::Leave{
        std::max(began, std::min(process_.companion().last_sampled_in_mpi(location_->id), now))});
    process_.note_quietly(
        "The program left an MPI call by longjmp. The length of such a call is an estimate.");
}

void Thread::record_final_counters() {
    Thread* thread = current();
    if (thread == nullptr || thread->is_in_own_work() || !thread->borrowed_location_) return;
    thread->counters_->skip_interval();
    thread->write(journal::CountersRead{thread->boundary()});
}

void Thread::update_placement(uint64_t now) noexcept {
    next_placement_update_ = now + placement_period_ns / notable_ns * notable_ticks_;
    if (allows_only_signal_safe_calls()) return;
    off_the_hot_path([&] {
        process_.placement().update_own(*location_);
        process_.companion().replace_if_killed();
        // A new companion may not find the first such message any more.
        process_.companion().tell_location(location_->id);
    });
}

Thread::~Thread() {
    for_each_source([&](const Source& source) { source.destroy_state(*this); });
    release_location();
}

Thread* Thread::attach_at(journal::TeamPlace place) noexcept {
    Process* process = Process::running();
    if (process == nullptr || own_work_was_abandoned) return nullptr;

    // A thread_local object would be destroyed before the exit handlers that may still call MPI.
    static const pthread_key_t at_thread_exit = [] {
        pthread_key_t key{};
        pthread_key_create(&key, [](void*) {
            const Undisturbed undisturbed;
            record_final_counters();
            delete std::exchange(rankscope_thread, nullptr);
        });
        return key;
    }();

    const Undisturbed undisturbed;
    Thread* thread = std::exchange(rankscope_thread, nullptr);
    try {
        if (thread == nullptr) thread = new Thread(*process);
        thread->move_to(place);
        pthread_setspecific(at_thread_exit, thread);
        rankscope_thread = thread;
    } catch (const std::exception&) {
        process->stop_recording();
        delete thread;
    }
    return rankscope_thread;
}

Thread* Thread::with_safe_location() noexcept {
    return any_source_says(&Source::is_in_team, *this) ? this : attach_at({});
}

void Thread::move_to(journal::TeamPlace place) {
    release_location();
    const bool is_worker = place.number != 0;
    location_ = is_worker ? &process_.locations().of_worker(place) : &process_.locations().borrow();
    location_->user = this;
    borrowed_location_ = !is_worker;
    status_.is_idle_worker = false;

    process_.placement().bind(*location_);
    process_.companion().tell_location(location_->id);
    const uint32_t selection = process_.selection(counters_->members());
    counted_.resize(counters_->members().size());
    const journal::Time start = now();
    const std::span<const uint64_t> values = counters_->read(start.ticks);
    std::copy(values.begin(), values.end(), counted_.begin());
    write(journal::CountersStart{start, selection});
}

void Thread::release_location() {
    if (location_ == nullptr) return;
    run_own_work_untimed([&] {
        process_.placement().update_own(*location_);
        if (std::exchange(borrowed_location_, false)) process_.locations().give_back(*location_);
    });
}

std::span<const uint64_t> Thread::read_counters(uint64_t now) noexcept {
    const BasicUndisturbed<OwnDoubles> undisturbed;
    return counters_->read(now);
}

void Thread::record_counters(uint64_t now) noexcept {
    take_counter_changes(now, [&](uint32_t member, int64_t difference) {
        write(journal::CounterChange{member, difference});
    });
}

uint32_t Thread::find_site(const Region& region, const Caller& called_from, const void* body,
                           uint32_t predicted) noexcept {
    auto find_or_learn = [&](const Caller& caller, uint32_t site) {
        if (site == PathCache::unknown) site = paths_.find(region, body, caller);
        if (site != PathCache::unknown) return site;
        // Unlike MPI's functions, those of the C library may rightly be called in a signal handler.
        if (region.paradigm == OTF2_PARADIGM_NONE && allows_only_signal_safe_calls()) return site;
        off_the_hot_path([&] {
            // No OpenMP construct may stand in a signal handler.
            if (region.paradigm == OTF2_PARADIGM_MPI && signal_interrupted_malloc(caller)) return;
            site = paths_.learn(region, body, caller, process_.sites(), process_.modules());
        });
        return site;
    };
    const uint32_t site = find_or_learn(called_from, predicted);
    if (site != PathCache::frameless) return site;
    Construct construct = body != nullptr ? Construct::of_body(body) : Construct{};
    for_each_source([&](const Source& source) {
        if (construct.address == 0) construct = source.construct(*this);
    });
    const Caller stand_in{construct.address != 0 ? construct.address : called_from.return_address,
                          Caller::no_stack};
    body = construct.body;
    return find_or_learn(stand_in, PathCache::unknown);
}

void Thread::make_room() noexcept {
    journal::StreamWriter& stream = location_->stream;
    const journal::Stop stop =
        process_.journal().stopped() == journal::Stop::none
            ? process_.budget().spend(journal::page_size, std::exchange(boundaries_, 0), counted_.size())
            : journal::Stop::none;
    if (stop == journal::Stop::none && !stream.is_full()) return stream.make_room();
    const OwnWork own(*this);
    if (stop != journal::Stop::none) process_.journal().stop(stop, 0);
    stream.make_room();
}

void Thread::in_forked_child() noexcept {
    // The child may return from calls that were open at the fork, so the recorder must stay usable. The
    // counters' pages are not inherited, and reading them would crash.
    Thread* thread = std::exchange(rankscope_thread, nullptr);
    if (thread == nullptr) return;
    config::Counters none;
    none.events.emplace();
    static counters::CounterSet empty(none, thread->clock_);
    thread->counters_.emplace(empty);
}

}  // namespace rankscope
