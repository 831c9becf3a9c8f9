#include "preload/phases/recorder.hpp"

#include <fmt/format.h>

#include "preload/phases/catalog.hpp"
#include "preload/phases/note.hpp"
#include "preload/runtime/mpi_depth.hpp"

namespace rankscope::phases {
namespace {

// The latest ranges that were ended by a thread that did not have them open. A thread writes only its own
// records, so each looks here for its ranges whenever it begins or ends a phase.
struct ForeignEnds {
    struct End {
        Key key;
        journal::Time time;
    };
    Mutex mutex;
    std::array<End, 4096> latest;
    std::atomic<uint64_t> count = 0;
} foreign_ends;

// Those inside it are interrupted, and go on without it.
void close(Thread& thread, OpenPhases& open, uint32_t index, journal::Time time) {
    const std::span closed(&open.entries[index], open.depth - index);
    for (auto entry = closed.rbegin(); entry != closed.rend(); ++entry) {
        if (entry->is_recorded) thread.write(journal::PhaseEnd{time, entry->phase->site});
    }
    open.depth = index;
    for (const OpenPhases::Entry inner : closed.subspan(1)) {
        const Phase* phase =
            inner.is_recorded ? same_phase_within(thread, *inner.phase, open.innermost()) : nullptr;
        if (phase != nullptr) thread.write(journal::PhaseBegin{time, phase->site, true});
        open.entries[open.depth] = {inner.key, phase != nullptr ? phase : open.innermost(), phase != nullptr};
        ++open.depth;
    }
}

std::optional<uint32_t> find(const OpenPhases& open, Key key) {
    for (uint32_t index = open.depth; index-- > 0;) {
        if (open.entries[index].key == key) return index;
    }
    return std::nullopt;
}

[[gnu::noinline]] void close_what_others_have_ended(Thread& thread, OpenPhases& open) {
    std::vector<ForeignEnds::End> own;
    thread.off_the_hot_path([&] {
        const std::lock_guard lock(foreign_ends.mutex);
        const uint64_t count = foreign_ends.count;
        const uint64_t kept = std::min<uint64_t>(count - open.ends_seen, foreign_ends.latest.size());
        for (uint64_t number = count - kept; number < count; ++number) {
            const ForeignEnds::End& end = foreign_ends.latest[number % foreign_ends.latest.size()];
            if (find(open, end.key)) own.push_back(end);
        }
        open.ends_seen = count;
    });
    const Thread::Recording recording(thread);
    for (const auto& [key, time] : own) {
        const journal::Time latest{thread.location().stream.latest_time()};
        if (const auto index = find(open, key))
            close(thread, open, *index, {std::max(time.ticks, latest.ticks)});
    }
}

void catch_up(Thread& thread, OpenPhases& open) {
    if (open.ends_seen != foreign_ends.count.load(std::memory_order_relaxed)) [[unlikely]]
        close_what_others_have_ended(thread, open);
}

[[gnu::noinline]] void end_unknown(Thread& thread, Key key) {
    if (!key.is_id()) {
        return note_once(thread,
                         [] { return "The program ends a phase that it has not begun. That is ignored."; });
    }
    const journal::Time time = thread.now();
    thread.off_the_hot_path([&] {
        const std::lock_guard lock(foreign_ends.mutex);
        foreign_ends.latest[foreign_ends.count % foreign_ends.latest.size()] = {key, time};
        ++foreign_ends.count;
    });
    note_once(thread, [] {
        return "A range was ended by another thread than began it. It stays with the first thread, and also "
               "takes in the calls that this makes before its next phase.";
    });
}

// The next thread to get the location must not find itself in this one's phases.
void end_thread(Thread& thread) {
    auto& open = thread.state<OpenPhases>();
    if (open.depth != 0 && thread.location().place.number == 0) {
        catch_up(thread, open);
        if (open.depth != 0)
            note_once(thread, [] { return "A thread ended within a phase, which ends with it."; });
        while (open.depth != 0) close(thread, open, open.depth - 1, thread.now());
    }
    std::destroy_at(&open);
}

constexpr Source source{
    .create_state = [](Thread& thread) { std::construct_at(&thread.state<OpenPhases>()); },
    .destroy_state = end_thread};
const SourceRegistration registration(Source::phases, source);

[[gnu::noinline]] Thread* recorder_for_unusual() {
    Thread* thread = Thread::current();
    if (thread == nullptr) return Process::start() != nullptr ? Thread::attach() : nullptr;
    // A signal handler's begin and end are both left out.
    if (thread->is_in_own_work() || thread->is_recording()) return nullptr;
    return thread->is_idle_worker() ? thread->with_safe_location() : thread;
}

Thread* recorder() {
    Thread* thread = Thread::current();
    if (thread == nullptr || !thread->is_ready()) [[unlikely]]
        thread = recorder_for_unusual();
    return thread != nullptr && !thread->state<OpenPhases>().is_in_other_tool ? thread : nullptr;
}

[[gnu::noinline]] bool make_room(Thread& thread, OpenPhases& open, Key key) {
    if (open.depth == 0) {
        thread.off_the_hot_path(
            [&] { open.entries = std::make_unique<OpenPhases::Entry[]>(OpenPhases::most); });
        return open.entries != nullptr;
    }
    if (!key.is_id()) ++open.too_deep;
    note_once(thread, [&] {
        const Phase* phase = open.innermost();
        return fmt::format(
            "A thread has over {} phases open, and the further ones are left out. Is '{}' never ended?",
            OpenPhases::most, phase != nullptr ? phase->name->text : "one");
    });
    return false;
}

}  // namespace

void begin(Key key, const char* name) noexcept {
    Thread* thread = recorder();
    if (thread == nullptr) return;
    auto& open = thread->state<OpenPhases>();
    catch_up(*thread, open);
    if ((open.entries == nullptr || open.depth == OpenPhases::most) && !make_room(*thread, open, key)) return;
    const Phase* enclosing = open.innermost();
    // What MPI's own layers annotate is MPI's time.
    const Phase* phase =
        thread->state<MpiDepth>().depth != 0 ? nullptr : phase_named(*thread, name, enclosing);
    const Thread::Recording recording(*thread);
    open.entries[open.depth++] = {key, phase != nullptr ? phase : enclosing, phase != nullptr};
    if (phase != nullptr) thread->write(journal::PhaseBegin{thread->boundary(), phase->site, false});
}

void end(Key key) noexcept {
    Thread* thread = recorder();
    if (thread == nullptr) return;
    auto& open = thread->state<OpenPhases>();
    catch_up(*thread, open);
    if (open.too_deep != 0 && !key.is_id()) return void(--open.too_deep);
    const std::optional<uint32_t> index = find(open, key);
    if (!index) return end_unknown(*thread, key);
    const Thread::Recording recording(*thread);
    close(*thread, open, *index, open.entries[*index].is_recorded ? thread->boundary() : thread->now());
}

void record_masters_phase(Thread& worker, journal::Time time, const Phase& phase) {
    worker.write(journal::TeamInPhase{time, phase.site});
}

}  // namespace rankscope::phases
