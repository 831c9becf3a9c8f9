#include "pmpi/scope.hpp"

#include "preload/runtime/once.hpp"
#include "preload/runtime/settings.hpp"
#include "writers/journal/definitions_mpi.hpp"
#include "writers/journal/records/mpi.hpp"

namespace rankscope::mpi::scope {
namespace {

std::atomic<uint64_t> window_start = 0;
std::atomic<uint64_t> window_stop = UINT64_MAX;
std::atomic<bool> is_paused = false;
std::atomic<bool> is_on_in_trace = true;

void announce(Thread& thread, journal::Time time, bool on) {
    if (is_on_in_trace.load() == on || is_on_in_trace.exchange(on) == on) return;
    if (static Once note; note.is_first()) {
        thread.off_the_hot_path([&] {
            journal::JournalWriter& journal = thread.process().journal();
            journal.define(journal::RecordingPaused{});
            journal.define(
                journal::Note{"MPI calls were not recorded all the time on all ranks, as the config or "
                              "MPI_Pcontrol asked."});
        });
    }
    thread.write(journal::RecordingSwitched{time, on});
}

// What becomes of a call that the config does not exclude.
Treatment update(Thread& thread) {
    const journal::Time now = thread.now();
    const bool is_over = now.ticks >= window_stop;
    const bool on = !is_over && now.ticks >= window_start && !is_paused;
    announce(thread, now, on);
    if (on) return Treatment::recorded;
    return is_over ? Treatment::dropped : Treatment::paused;
}

bool marks_start_or_end(const Function& function) {
    if (function.group != Group::environment) return function.group == Group::lifetime;
    const std::string_view name = function.region.name;
    return name == "MPI_Session_init" || name == "MPI_Session_finalize";
}

}  // namespace

Treatment configured_treatment(const Function& function) {
    const config::Mpi& config = settings().mpi;
    const Group group = function.group;
    if (config.records(function.region.name, group)) return Treatment::recorded;
    // All ranks leave out the same collectives, so nothing is left without its counterpart.
    if (group == Group::query || group == Group::collective || group == Group::communicator)
        return Treatment::dropped;
    const bool others_need_it = config.records_any_of(group) ||
                                (group == Group::request && config.records_any_of(Group::point_to_point));
    return others_need_it ? Treatment::anonymous : Treatment::dropped;
}

Treatment restricted_treatment(Thread& thread, const Function& function) noexcept {
    return marks_start_or_end(function) ? function.treatment : std::max(function.treatment, update(thread));
}

void start(Thread& thread, uint32_t rank, uint32_t ranks) {
    const config::Mpi& config = settings().mpi;
    auto exists = [&](const config::Range& range) { return range.first < ranks; };
    if (!config.ranks.empty() && std::none_of(config.ranks.begin(), config.ranks.end(), exists))
        thread.process().note(config.ranks_place + ": 'mpi.ranks' names none of this job's ranks.");

    const uint64_t now = thread.now().ticks;
    auto after = [&](double seconds) {
        return now + static_cast<uint64_t>(seconds * 1e9 / thread.process().clock().ns_per_tick());
    };
    if (config.start_s > 0) window_start = after(config.start_s);
    if (config.stop_s) window_stop = after(*config.stop_s);
    if (!config.traces_rank(rank)) window_stop = 0;
    if (window_start != 0 || window_stop != UINT64_MAX) is_restricted = true;
}

void announce_start(Thread& thread) noexcept {
    if (is_restricted) update(thread);
}

void set_paused(Thread* thread, bool paused) noexcept {
    if (!settings().mpi.pcontrol || settings().phases.pcontrol) return;
    is_paused = paused;
    if (paused) is_restricted = true;
    if (thread != nullptr) update(*thread);
}

}  // namespace rankscope::mpi::scope
