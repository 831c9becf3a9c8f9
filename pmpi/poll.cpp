#include "pmpi/poll.hpp"

#include "preload/runtime/settings.hpp"

namespace rankscope::mpi {

void PollRun::set_clock_rate(double ns_per_tick) {
    tight_ticks = static_cast<uint64_t>(1e3 / ns_per_tick);
    batch_ticks = static_cast<uint64_t>(50e6 / ns_per_tick);
}

void PollRun::begin(journal::StreamWriter& stream, uint64_t started) {
    mark_.move_to_end_of(stream);
    last_start_ = started;
    last_was_timed_ = true;
    site_count_ = counter_count_ = 0;
}

// Gives nothing if the buffer was spilled.
template <typename Record>
std::optional<PollRun::Cells> PollRun::append(Thread& thread, Record record) {
    journal::StreamWriter& stream = thread.location().stream;
    thread.write(record);
    if (mark_.move_to_end_of(stream)) return Cells{stream.end()};
    site_count_ = counter_count_ = 0;
    return std::nullopt;
}

void PollRun::fold_counters(Thread& thread, uint64_t now, uint32_t site, bool inside) {
    thread.take_counter_changes(now, [&](uint32_t member, int64_t difference) {
        const auto amount = static_cast<uint64_t>(difference);
        for (const Counter& counter : std::span(counters_.data(), counter_count_)) {
            if (counter.site == site && counter.member == member)
                return counter.cells.add(inside ? 0 : 1, amount);
        }
        const auto cells = append(
            thread, journal::FoldedCounter{site, member, {inside ? 0 : amount}, {inside ? amount : 0}});
        if (cells && counter_count_ < counters_.size()) counters_[counter_count_++] = {site, member, *cells};
    });
}

void PollRun::read_counters(Thread& thread, uint64_t now) {
    const bool is_in_a_row = is_last_in(thread.location().stream);
    // Counters that change all the time must be read on both sides of every poll.
    time_all_until_ = std::max(time_all_until_, now + 1);
    if (is_in_a_row && site_count_ > 0 && now < batch_end_)
        return fold_counters(thread, now, sites_[0].id, false);

    thread.take_counter_changes(now, [&](uint32_t member, int64_t difference) {
        thread.write(journal::CounterChange{member, difference});
    });
    if (!is_in_a_row) return;
    mark_.move_to_end_of(thread.location().stream);
    site_count_ = counter_count_ = 0;
}

void PollRun::add_timed(Thread& thread, Site& site, uint64_t started) {
    const uint64_t returned = std::max(thread.now().ticks, started);
    site.until_timed = timed_one_in;
    site.typical_ticks = std::min(returned - started, tight_ticks);
    site.add(started, returned - started);
    if (thread.counters_may_have_changed(returned)) fold_counters(thread, returned, site.id, true);
}

void PollRun::add_record(Thread& thread, uint32_t site_id, uint64_t started) {
    const uint64_t returned = std::max(thread.now().ticks, started);
    if (started >= batch_end_ || site_count_ == sites_.size()) site_count_ = counter_count_ = 0;
    const bool begins_batch = site_count_ == 0;
    if (begins_batch) batch_end_ = started + batch_ticks;
    last_was_timed_ = true;
    const auto cells =
        append(thread,
               journal::FoldedPolls{{started}, site_id, begins_batch, {1}, {returned - started}, {returned}});
    // The first poll from a site is often slow, so the next is timed too.
    if (cells) sites_[site_count_++] = {site_id, 1, 0, *cells};
    if (thread.counters_may_have_changed(returned)) fold_counters(thread, returned, site_id, true);
}

void Poll::write_failure(bool is_in_a_row, MPI_Comm comm, int32_t peer) {
    journal::StreamWriter& stream = thread_.location().stream;
    const uint64_t started = beginning_.time.ticks;
    if (is_in_a_row) {
        if (thread_.keep_placement_current(started)) run_.begin(stream, started);
        run_.add_record(thread_, beginning_.site, started);
    } else {
        as_call();
        if (settings().mpi.fold_polls) run_.begin(stream, started);
    }
    if (comm != MPI_COMM_NULL) stream.header().awaited = {started, communicators::find(comm).id, peer};
}

}  // namespace rankscope::mpi
