#include <tuple>

#include "tools/report/match/match.hpp"
#include "tools/report/scan/lane_recorder.hpp"
#include "tools/report/scan/wait_writer.hpp"
#include "tools/report/storage/cursor.hpp"

namespace rankscope::report {
namespace {

// The cause of a wait is sought in at most this many times its length before it, which bounds the search.
constexpr uint64_t most_look_back = 32;

// Adds up one location's waits, which must come in the order of time.
class WaitAccumulator {
public:
    WaitAccumulator(const Plan& plan, Tables& tables, TimeSpan focus, uint32_t location)
        : plan_(plan),
          tables_(tables),
          focus_(focus),
          own_focus_(tables.focuses.only(plan.definitions.locations[location].rank)),
          location_(location),
          flushes_(tables.flushes, tables.flushes.chunks(location)),
          polls_(tables.polls, tables.polls.chunks(location)),
          wait_ends_(tables.wait_ends, location, plan.chunk_records),
          sampled_(tables.snapshot_waits, location, plan.chunk_records),
          last_waited_(plan.definitions.locations.size(), focus.begin),
          free_from_(focus.begin) {
        if (plan.detail == Detail::timeline) lane_.emplace(plan, tables, location);
    }

    void add(const Wait& wait) {
        if (wait.row != row_of_polls) [[likely]]
            return book(wait, true);
        // The time between polls is the application's.
        uint32_t last_row = none;
        for (; polls_.get() != nullptr && polls_.get()->start < wait.until; polls_.advance()) {
            const Poll& poll = *polls_.get();
            if (poll.start < wait.begin) continue;
            const auto row = static_cast<uint32_t>(poll.row);
            book({wait.step_and_kind, poll.start, std::min(poll.end, wait.until), wait.culprit, row},
                 std::exchange(last_row, row) != row);
            if (poll.end > wait.until) break;
        }
    }

    void finish() {
        wait_ends_.flush();
        sampled_.flush();
        std::vector<WaitTotal> totals;
        totals.reserve(totals_.size());
        for (const auto& [key, total] : totals_) totals.push_back(total);
        tables_.wait_totals.put(location_, totals);
        std::vector<UnknownWait> unknown;
        for (const auto& [row, ticks] : unknown_) unknown.push_back({row, ticks});
        tables_.unknown_waits.put(location_, unknown);
        if (lane_) lane_->finish();
    }

private:
    // Under mpirun, only the leader has the rows.
    bool is_covered(uint32_t row) const { return row >= covered_rows_.size() || covered_rows_[row]; }

    Ticks flushing(TimeSpan wait) {
        Ticks ticks = 0;
        for (; flushes_.get() != nullptr && flushes_.get()->start < wait.end; flushes_.advance()) {
            ticks += wait.overlap(flushes_.get()->start, flushes_.get()->stop);
            if (flushes_.get()->stop > wait.end) break;
        }
        return ticks;
    }

    [[gnu::always_inline]] void book(const Wait& wait, bool counts) {
        Ticks begin = std::max(wait.begin, free_from_);
        Ticks until = std::min(wait.until, focus_.end);
        // A call's time counts only in its own rank's focus, and so must the waiting that is part of it.
        if (wait.kind() != WaitKind::idle_threads && wait.kind() != WaitKind::finalize) {
            begin = own_focus_.clamp(begin);
            until = own_focus_.clamp(until);
        }
        if (until <= begin) return;
        if (wait.kind() == WaitKind::unknown) {
            if (is_covered(wait.row)) unknown_[wait.row] += until - begin;
            return;
        }
        free_from_ = until;
        wait_ends_.add(location_, {until, wait.culprit});
        if (!is_covered(wait.row)) return void(last_waited_[wait.culprit] = until);
        const auto kind = static_cast<uint32_t>(wait.kind());
        if (total_ == nullptr || total_->row != wait.row || total_->kind != kind ||
            total_->culprit != wait.culprit) {
            total_ = &totals_
                          .try_emplace({wait.row, kind, wait.culprit},
                                       WaitTotal{wait.row, kind, wait.culprit, 0, 0})
                          .first.value();
        }
        if (until - begin > total_->longest.length()) total_->longest = {begin, until};
        total_->count += counts ? 1 : 0;
        total_->ticks += until - begin - flushing({begin, until});
        if (lane_) lane_->add(begin, until, wait.row, wait.kind(), wait.culprit);

        const Ticks last_waited = std::exchange(last_waited_[wait.culprit], until);
        if (last_waited >= gap_.begin && until <= gap_.end) return;
        const Ticks since = wait.kind() == WaitKind::idle_threads
                                ? begin
                                : begin - std::min(begin - last_waited, most_look_back * (until - begin));
        const Snapshots& snapshots = plan_.snapshots;
        const SnapshotWait sampled{snapshots.before(since),
                                   snapshots.before(begin),
                                   snapshots.before(until),
                                   wait.culprit,
                                   wait.row,
                                   kind};
        if (sampled.since < sampled.end) sampled_.add(location_, sampled);
        gap_ = {sampled.end == 0 ? 0 : snapshots[sampled.end - 1] + 1, snapshots[sampled.end]};
    }

    const Plan& plan_;
    Tables& tables_;
    TimeSpan focus_;
    TimeSpan own_focus_;
    uint32_t location_;
    std::vector<bool> covered_rows_ = plan_.covered_rows(tables_, location_);
    Cursor<Flush> flushes_;
    Cursor<Poll> polls_;
    TableWriter<WaitEnd> wait_ends_;
    TableWriter<SnapshotWait> sampled_;
    std::vector<Ticks> last_waited_;  // when the last wait for each other location ended
    Ticks free_from_;
    TimeSpan gap_{0, 0};  // between two snapshots, so that a wait within it covers none
    KeyMap<WaitTotal, std::array<uint32_t, 3>> totals_;
    WaitTotal* total_ = nullptr;
    KeyMap<Ticks> unknown_;  // by row
    std::optional<WaitRecorder> lane_;
};

}  // namespace

// A call that waits for several things waits until the last of them. Its time counts as waiting for a late
// receiver only once nothing else is awaited, as a late partner is usually late with both. What then
// remains of it is unknown, if any partner is.
void sum_waits(const Plan& plan, Tables& tables, TimeSpan focus, uint32_t location) {
    WaitAccumulator accumulator(plan, tables, focus, location);
    std::vector<Wait> latest(3 * WaitWriter::steps_per_block);
    const auto keep_if_latest = [&](const Wait& wait) {
        Wait& slot = latest[wait.step() % WaitWriter::steps_per_block * 3 +
                            (wait.kind() == WaitKind::unknown         ? 2
                             : wait.kind() == WaitKind::late_receiver ? 1
                                                                      : 0)];
        // Ties are broken, so that the order in which threads wrote does not matter.
        if (std::tie(wait.until, wait.culprit, wait.step_and_kind) >
            std::tie(slot.until, slot.culprit, slot.step_and_kind))
            slot = wait;
    };
    const LocationTotals totals = tables.locations.only(location);
    const bool takes_part = totals.is_worker == 0 || totals.works_in_focus != 0;
    for (auto rest = tables.waits.chunks(pair_key(location, 0), pair_key(location, none));
         takes_part && !rest.empty();) {
        tables.waits.for_each(take_group(rest, [](const Chunk& chunk) { return chunk.key; }), keep_if_latest);
        for (Wait& wait : latest) {
            if (wait.until == 0) continue;
            accumulator.add(wait);
            wait.until = 0;
        }
    }
    accumulator.finish();
}

}  // namespace rankscope::report
